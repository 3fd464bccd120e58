package dev.openrec.cli.batch;

import static dev.openrec.cli.output.HumanReadableFormats.count;
import static dev.openrec.cli.output.HumanReadableFormats.counts;
import static dev.openrec.cli.output.HumanReadableFormats.hbaseRows;
import static dev.openrec.cli.output.HumanReadableFormats.isoTime;
import static dev.openrec.cli.output.HumanReadableFormats.number;
import static dev.openrec.cli.output.HumanReadableFormats.quoteForShell;
import static dev.openrec.cli.output.HumanReadableFormats.total;
import static java.util.Objects.requireNonNull;

import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.cli.output.FollowUpCommandFormatter;
import dev.openrec.cli.output.HistoryReadSummary;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.history.generation.RebuildGenerationCounts;
import dev.openrec.history.generation.RebuildGenerationManifest;
import dev.openrec.rebuild.RebuildJob;
import dev.openrec.rebuild.RebuildReport;
import dev.openrec.rebuild.restore.HBaseRestorer;
import dev.openrec.rebuild.restore.RedisRestorer;
import dev.openrec.rebuild.restore.RedisRestorer.WriteCounts;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** What a rebuild has done. */
record RebuildSummaryPrinter(RebuildJob job, RebuildReport report, FollowUpCommandFormatter suggester)
        implements CommandResultPrinter {
    record Json(
            boolean dryRun,
            String generation,
            boolean current,
            long asOfTime,
            String history,
            int files,
            HistoryReadSummary read,
            RebuildGenerationCounts counts,
            Map<String, String> firstJunk,
            boolean windowsEmpty,
            @Nullable String redis,
            Map<String, WriteCounts> writes,
            boolean resumed,
            HBaseRestorer.@Nullable RowCounts hbase,
            List<String> pruned) {}

    @Override
    public void describe(ConsoleTextBuilder text) {
        RebuildGenerationManifest manifest = report.manifest();
        RebuildGenerationCounts counts = manifest.counts();
        text.line("Rebuilt generation " + manifest.id() + ", as of " + isoTime(manifest.asOfTime())
                + (isCurrent() ? ". It is now current." : "."));
        text.row("Read", HistoryReadSummary.of(report.scanPlan()).describe());
        text.row(
                "History",
                count(counts.lines(), "line") + " in " + count(manifest.files().size(), "file") + ": "
                        + count(counts.repeats(), "repeat") + ", " + number(counts.superseded()) + " superseded, "
                        + count(counts.deleted(), "deletion") + ", " + number(total(counts.junk())) + " junk");
        Map<String, String> examples = report.firstJunk();
        counts.junk()
                .forEach((reason, lines) ->
                        text.row("", reason + " " + number(lines) + ", as in " + examples.get(reason)));
        text.row(
                "Live",
                count(counts.events(), "event") + ", " + count(counts.users(), "user profile") + ", "
                        + count(counts.items(), "item profile"));
        text.row("Snapshots", counts(counts.snapshots()));
        if (report.redis() != null) {
            describeRedis(text, report.redis());
        }
        if (report.hbase() != null) {
            text.row("HBase", hbaseRows(report.hbase().written(), report.hbase().keyTooLong()));
        }
        if (!report.pruned().isEmpty()) {
            text.row("Pruned", String.join(", ", report.pruned()));
        }
        for (EntityKind kind : manifest.kinds()) {
            if (!kind.isBuiltIn() && counts.events() > 0 && counts.snapshots().getOrDefault(kind.name(), 0L) == 0) {
                text.note(
                        "No event counts for the entity " + kind
                                + ". Check that the events have its fields. In a delimited file, ext.NAME needs import --columns ext.NAME=COLUMN.");
            }
        }

        if (counts.tied() > 0) {
            text.note("A hash chose between different versions with the same times for "
                    + count(counts.tied(), "record") + ".");
            text.row("", "If a file was imported again to correct it, repeat that import with a higher --revision.");
        }
        if (counts.eventsAhead() > 0) {
            String why = isCurrent() ? "over an hour ahead of the clock" : "after that time";
            text.note("Not counted, being " + why + ": " + count(counts.eventsAhead(), "event") + ".");
        }
        if (report.windowsEmpty() && counts.newestCountedEvent() != null) {
            text.note("All events are older than the windows (the newest is from "
                    + isoTime(counts.newestCountedEvent()) + "),");
            text.row("", "so every windowed feature is 0. '--as-of latest' shows them as they stood then.");
        }
        text.line("Next: " + nextCommand());
    }

    @Override
    public Json json() {
        RebuildGenerationManifest manifest = report.manifest();
        Map<String, WriteCounts> writes = new LinkedHashMap<>();
        if (report.redis() != null) {
            report.redis().writes().forEach((kind, counts) -> writes.put(kind.label(), counts));
        }
        return new Json(
                /* dryRun= */ false,
                manifest.id(),
                isCurrent(),
                manifest.asOfTime(),
                manifest.history(),
                manifest.files().size(),
                HistoryReadSummary.of(report.scanPlan()),
                manifest.counts(),
                report.firstJunk(),
                report.windowsEmpty(),
                Objects.toString(job.redis(), null),
                writes,
                report.redis() != null && report.redis().resumed(),
                report.hbase(),
                report.pruned());
    }

    /** A generation that was made with {@code --as-of} does not become the current one. */
    private boolean isCurrent() {
        return !job.asOf().isChosen();
    }

    private static void describeRedis(ConsoleTextBuilder text, RedisRestorer.Result result) {
        Map<RedisKeyKind, WriteCounts> writes = result.writes();
        text.row("Redis", "wrote " + nonZero(writes, WriteCounts::written).orElse("nothing"));
        if (result.resumed()) {
            text.row("", "resumed an interrupted restore, and skipped the keys that it had written");
        }
        nonZero(writes, WriteCounts::superseded)
                .ifPresent(kept -> text.row("", "kept, as newer than this history: " + kept));
        nonZero(writes, WriteCounts::leftToOtherJob)
                .ifPresent(left -> text.row("", "left to the other job that writes them: " + left));
        WriteCounts sets = requireNonNull(writes.get(RedisKeyKind.EVENT_SETS));
        if (sets.superseded() + sets.leftToOtherJob() > 0) {
            text.row("", "If Redis was wiped, those event sets may lack older events until a later rebuild.");
        }
        if (sets.leftToOtherJob() > 0) {
            text.row("", "Once the other job has stopped for 10 minutes, --other-job-stopped completes them.");
        }
    }

    /** Lists one outcome's count for each kind of key that has any, as in "3 users, 1 item". */
    private static Optional<String> nonZero(
            Map<RedisKeyKind, WriteCounts> writes, ToLongFunction<WriteCounts> outcome) {
        Map<String, Long> byNoun = new LinkedHashMap<>();
        writes.forEach((kind, counts) -> byNoun.put(
                kind == RedisKeyKind.NEW_ITEMS ? "new: member" : BatchSummaryPhrases.singularName(kind),
                outcome.applyAsLong(counts)));
        byNoun.values().removeIf(count -> count == 0);
        return byNoun.isEmpty() ? Optional.empty() : Optional.of(counts(byNoun));
    }

    private String nextCommand() {
        EntityRef example = report.busiestUser();
        // On the command line, an id that begins with a dash would be taken for a flag.
        String arguments = example == null || example.id().startsWith("-")
                ? "export"
                : "show " + example.kind() + " " + quoteForShell(example.id());
        return suggester.command(arguments) + (isCurrent() ? "" : " --generation latest");
    }
}
