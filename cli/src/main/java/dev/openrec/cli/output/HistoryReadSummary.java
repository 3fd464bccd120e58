package dev.openrec.cli.output;

import static dev.openrec.cli.output.TextFormats.count;

import dev.openrec.history.generation.BaseGeneration;
import dev.openrec.rebuild.resolve.HistoryScanPlan;
import org.jspecify.annotations.Nullable;

/** How much history a batch job has read. {@code generation} is the one that it started from, if any. */
public record HistoryReadSummary(@Nullable String generation, long files, long bytes) {
    public static HistoryReadSummary of(HistoryScanPlan reading) {
        BaseGeneration base = reading.base();
        return new HistoryReadSummary(base == null ? null : base.generation().id(), reading.files(), reading.bytes());
    }

    public static String describe(HistoryScanPlan reading) {
        HistoryReadSummary read = of(reading);
        String amount = count(read.files, "file") + ", " + count(read.bytes, "byte");
        return read.generation == null
                ? "all of history (" + amount + "), since " + reading.fullScanReason()
                : "generation " + read.generation + " and what it lacks (" + amount + ")";
    }
}
