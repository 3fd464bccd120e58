package dev.openrec.cli.recall;

import static dev.openrec.cli.output.HumanReadableFormats.count;
import static dev.openrec.cli.output.HumanReadableFormats.number;
import static dev.openrec.cli.output.HumanReadableFormats.overlongEvents;

import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.cli.output.HistoryReadSummary;
import dev.openrec.history.files.FileLocation;
import dev.openrec.recall.build.RecallBuildJob;
import dev.openrec.recall.model.RecallBuildSettings;
import dev.openrec.recall.store.RecallBuildManifest;
import dev.openrec.recall.store.RecallBuildPublisher;
import org.jspecify.annotations.Nullable;

/** What {@code recall build} has computed and published. */
record RecallBuildPrinter(
        boolean dryRun,
        String build,
        FileLocation folder,
        HistoryReadSummary read,
        RecallBuildSettings rules,
        RecallBuildManifest.Counts counts,
        long similarities,
        RecallBuildPublisher.@Nullable Written redis,
        RecallBuildPublisher.@Nullable Written hbase)
        implements CommandResultPrinter {
    static RecallBuildPrinter of(RecallBuildJob.Report report) {
        RecallBuildManifest manifest = report.build().manifest();
        return new RecallBuildPrinter(
                /* dryRun= */ false,
                manifest.id(),
                report.build().folder(),
                HistoryReadSummary.of(report.reading()),
                manifest.rules(),
                manifest.counts(),
                manifest.similarities(),
                report.published().redisSets(),
                report.published().hbaseRows());
    }

    @Override
    public void describe(ConsoleTextBuilder text) {
        text.line("Built " + folder);
        text.row("Read", read.describe());
        String capped =
                "; " + number(counts.cappedUsers()) + " cut to their newest " + count(rules.maxItemsPerUser(), "item");
        text.row(
                "Learnt",
                "from " + count(counts.events(), "action") + " of " + count(counts.users(), "user") + " in "
                        + count(counts.scenes(), "scene") + (counts.cappedUsers() == 0 ? "" : capped));
        if (counts.tooLong() > 0) {
            text.row("Left out", overlongEvents(counts.tooLong()));
        }
        text.row("Found", count(similarities, "neighbour") + " for " + count(counts.items(), "item"));
        if (redis == null) {
            text.row("Redis", "none was named; add --redis to publish the sets of similar and hot items");
        } else {
            text.row("Redis", describe(redis, "sorted set"));
        }
        if (hbase != null) {
            text.row("HBase", describe(hbase, "row"));
        }
        if (similarities == 0) {
            text.note("No user has shown interest in two items of one scene."
                    + " Check the ids, and the actions against recall.weights.");
        }
    }

    private static String describe(RecallBuildPublisher.Written counts, String noun) {
        return count(counts.written(), noun) + " written, " + number(counts.removed()) + " of earlier builds removed";
    }
}
