package dev.openrec.cli.output;

import static dev.openrec.cli.output.HumanReadableFormats.count;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.openrec.rebuild.resolve.HistoryScanPlan;
import org.jspecify.annotations.Nullable;

/** How much history a batch job has read. It started from {@code generation}, or else has a {@code fullScanReason}. */
public record HistoryReadSummary(
        @Nullable String generation,
        long files,
        long bytes,
        @JsonIgnore @Nullable String fullScanReason) {
    public static HistoryReadSummary of(HistoryScanPlan scan) {
        String generation =
                scan.base() == null ? null : scan.base().generation().id();
        return new HistoryReadSummary(generation, scan.files(), scan.bytes(), scan.fullScanReason());
    }

    public String describe() {
        String amount = count(files, "file") + ", " + count(bytes, "byte");
        return generation == null
                ? "all of history (" + amount + "), since " + fullScanReason
                : "generation " + generation + " and what it lacks (" + amount + ")";
    }
}
