package dev.openrec.cli.batch;

import static dev.openrec.cli.output.TextFormats.count;
import static dev.openrec.cli.output.TextFormats.row;
import static java.util.Objects.requireNonNull;

import dev.openrec.cli.output.CommandOutput;
import dev.openrec.cli.output.TextFormats;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.history.generation.GenerationCounts;
import dev.openrec.history.generation.GenerationManifest;
import dev.openrec.rebuild.RebuildReport;
import dev.openrec.rebuild.RebuildReport.RedisWriteCounts;
import dev.openrec.rebuild.RebuildRequest;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToLongFunction;

/** What a rebuild did. {@code command} and {@code dataFlag} go around the suggested next command. */
public record RebuildOutput(RebuildRequest request, RebuildReport report, String command, String dataFlag)
        implements CommandOutput {
    @Override
    public List<String> lines() {
        GenerationManifest manifest = report.manifest();
        GenerationCounts counts = manifest.counts();
        List<String> lines = new ArrayList<>();
        lines.add("Rebuilt generation " + manifest.id() + ", as of " + TextFormats.time(manifest.asOfTime())
                + (request.moment().isChosen() ? "." : ". It is now current."));
        lines.add(row("Read", BatchPhrases.reading(report.reading())));
        lines.add(row(
                "History",
                count(counts.lines(), "line") + " in " + count(manifest.files().size(), "file") + ": "
                        + count(counts.repeats(), "repeat") + ", " + TextFormats.number(counts.superseded())
                        + " superseded, "
                        + count(counts.deleted(), "deletion") + ", "
                        + TextFormats.number(TextFormats.total(counts.junk()))
                        + " junk"));
        counts.junk()
                .forEach((reason, count) -> lines.add(row(
                        "",
                        reason + " " + TextFormats.number(count) + ", as in "
                                + report.firstJunk().get(reason))));
        lines.add(row(
                "Live",
                count(counts.events(), "event") + ", " + count(counts.users(), "user profile") + ", "
                        + count(counts.items(), "item profile")));
        lines.add(row("Snapshots", TextFormats.counts(counts.snapshots())));
        if (report.redis() != null) {
            addRedis(lines, report.redis());
        }
        if (report.hbase() != null) {
            lines.add(row("HBase", rows(report.hbase().written(), report.hbase().keyTooLong())));
        }
        if (!report.pruned().isEmpty()) {
            lines.add(row("Pruned", String.join(", ", report.pruned())));
        }
        if (counts.tied() > 0) {
            lines.add(row(
                    "Note",
                    "A hash chose between different versions with the same times for " + count(counts.tied(), "record")
                            + "."));
            lines.add(row(
                    "", "If a file was imported again to correct it, repeat that import with a higher --revision."));
        }
        if (counts.eventsAhead() > 0) {
            lines.add(row(
                    "Note",
                    "Not counted, being "
                            + (request.moment().isChosen() ? "after that time: " : "over an hour ahead of the clock: ")
                            + count(counts.eventsAhead(), "event") + "."));
        }
        if (report.windowsEmpty() && counts.newestCountedEvent() != null) {
            lines.add(row(
                    "Note",
                    "All events are older than the windows (the newest is from "
                            + TextFormats.time(counts.newestCountedEvent()) + "),"));
            lines.add(row("", "so every windowed feature is 0. '--as-of latest' shows them as they stood then."));
        }
        lines.add("Next: " + next());
        return lines;
    }

    @Override
    public Map<String, Object> json() {
        GenerationManifest manifest = report.manifest();
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("dryRun", false);
        json.put("generation", manifest.id());
        json.put("current", !request.moment().isChosen());
        json.put("asOfTime", manifest.asOfTime());
        json.put("history", manifest.history());
        json.put("files", manifest.files().size());
        json.put("read", BatchPhrases.json(report.reading()));
        json.put("counts", manifest.counts());
        json.put("firstJunk", report.firstJunk());
        json.put("windowsEmpty", report.windowsEmpty());
        json.put("redis", Objects.toString(request.redis(), null));
        Map<String, RedisWriteCounts> writes = new LinkedHashMap<>();
        if (report.redis() != null) {
            report.redis().forEach((served, outcome) -> writes.put(served.label(), outcome));
        }
        json.put("writes", writes);
        json.put("hbase", report.hbase());
        json.put("pruned", report.pruned());
        return json;
    }

    public static String rows(long written, long keyTooLong) {
        return count(written, "row") + " put or removed"
                + (keyTooLong == 0
                        ? ""
                        : "; " + TextFormats.number(keyTooLong) + " left out, their ids being too long for a row key");
    }

    private static void addRedis(List<String> lines, Map<RedisKeyKind, RedisWriteCounts> writes) {
        lines.add(
                row("Redis", "wrote " + some(writes, RedisWriteCounts::written).orElse("nothing")));
        some(writes, RedisWriteCounts::superseded)
                .ifPresent(kept -> lines.add(row("", "kept, as newer than this history: " + kept)));
        some(writes, RedisWriteCounts::leftToOtherJob)
                .ifPresent(left -> lines.add(row("", "left to the other job that writes them: " + left)));
        RedisWriteCounts sets = requireNonNull(writes.get(RedisKeyKind.EVENT_SETS));
        if (sets.superseded() + sets.leftToOtherJob() > 0) {
            lines.add(row("", "If Redis was wiped, those event sets may lack older events until a later rebuild."));
        }
        if (sets.leftToOtherJob() > 0) {
            lines.add(row("", "Once the other job has stopped for 10 minutes, --other-job-stopped completes them."));
        }
    }

    private static Optional<String> some(
            Map<RedisKeyKind, RedisWriteCounts> writes, ToLongFunction<RedisWriteCounts> which) {
        return writes.entrySet().stream()
                .filter(entry -> which.applyAsLong(entry.getValue()) > 0)
                .map(entry -> count(
                        which.applyAsLong(entry.getValue()),
                        entry.getKey() == RedisKeyKind.NEW_ITEMS ? "new: member" : BatchPhrases.name(entry.getKey())))
                .reduce((first, second) -> first + ", " + second);
    }

    private String next() {
        String generation = dataFlag + (request.moment().isChosen() ? " --generation latest" : "");
        Entity example = report.example();
        if (example == null || example.id().startsWith("-")) {
            return command + " export" + generation;
        }
        return command + " show " + example.kind() + " " + TextFormats.forShell(example.id()) + generation;
    }
}
