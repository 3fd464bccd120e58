package dev.openrec.cli.recall;

import static dev.openrec.cli.output.TextFormats.count;
import static dev.openrec.cli.output.TextFormats.number;
import static dev.openrec.cli.output.TextFormats.overlongEvents;

import dev.openrec.cli.output.CommandOutput;
import dev.openrec.cli.output.HistoryReadSummary;
import dev.openrec.cli.output.TextOutput;
import dev.openrec.history.files.FileLocation;
import dev.openrec.recall.build.RecallBuildJob;
import dev.openrec.recall.model.RecallBuildRules;
import dev.openrec.recall.store.RecallBuildManifest;
import dev.openrec.recall.store.RecallBuildPublisher;
import org.jspecify.annotations.Nullable;

/** What {@code recall build} has computed and published. */
record RecallBuildOutput(RecallBuildJob.Report report) implements CommandOutput {
    record Json(
            boolean dryRun,
            String build,
            FileLocation folder,
            HistoryReadSummary read,
            RecallBuildRules rules,
            RecallBuildManifest.Counts counts,
            long similarities,
            RecallBuildPublisher.@Nullable Written redis,
            RecallBuildPublisher.@Nullable Written hbase) {}

    @Override
    public void describe(TextOutput text) {
        RecallBuildManifest manifest = report.build().manifest();
        RecallBuildManifest.Counts counts = manifest.counts();
        text.line("Built " + report.build().folder());
        text.row("Read", HistoryReadSummary.describe(report.reading()));
        String capped = "; " + number(counts.cappedUsers()) + " cut to their newest "
                + count(manifest.rules().maxItemsPerUser(), "item");
        text.row(
                "Learnt",
                "from " + count(counts.events(), "action") + " of " + count(counts.users(), "user") + " in "
                        + count(counts.scenes(), "scene") + (counts.cappedUsers() == 0 ? "" : capped));
        if (counts.tooLong() > 0) {
            text.row("Left out", overlongEvents(counts.tooLong()));
        }
        text.row("Found", count(manifest.similarities(), "neighbour") + " for " + count(counts.items(), "item"));
        RecallBuildPublisher.Written sets = report.published().redisSets();
        if (sets == null) {
            text.row("Redis", "none was named; add --redis to publish the sets of similar and hot items");
        } else {
            text.row("Redis", describe(sets, "sorted set"));
        }
        RecallBuildPublisher.Written rows = report.published().hbaseRows();
        if (rows != null) {
            text.row("HBase", describe(rows, "row"));
        }
        if (manifest.similarities() == 0) {
            text.note("No user has shown interest in two items of one scene."
                    + " Check the ids, and the actions against recall.weights.");
        }
    }

    @Override
    public Json json() {
        RecallBuildManifest manifest = report.build().manifest();
        return new Json(
                false,
                report.build().id(),
                report.build().folder(),
                HistoryReadSummary.of(report.reading()),
                manifest.rules(),
                manifest.counts(),
                manifest.similarities(),
                report.published().redisSets(),
                report.published().hbaseRows());
    }

    private static String describe(RecallBuildPublisher.Written counts, String noun) {
        return count(counts.written(), noun) + " written, " + number(counts.removed()) + " of earlier builds removed";
    }
}
