package dev.openrec.stream.runtime;

import dev.openrec.core.ProgressListener;
import dev.openrec.core.message.RejectionException;
import dev.openrec.stream.metrics.StreamMetrics;
import java.time.Clock;
import java.util.List;

/** The options, clock, log and metrics that all parts of a running stream share. */
public record StreamContext(StreamOptions options, Clock clock, ProgressListener progress, StreamMetrics metrics) {
    /** A start counts as the first until this process has committed a checkpoint. */
    public StartKind startKind() {
        return metrics.lastCheckpoint().isEmpty() ? StartKind.FIRST : StartKind.RESTART;
    }

    /** Replaces a store's current problems. Logs each new problem, and logs when the last one has ended. */
    public void reportProblems(StreamMetrics.Store store, List<String> problems) {
        List<String> before = metrics.replaceProblems(store, problems);
        problems.stream().filter(problem -> !before.contains(problem)).forEach(progress::warn);
        if (problems.isEmpty() && !before.isEmpty()) {
            progress.note("This problem has ended: " + before.get(0));
        }
    }

    /** Counts a history line that is not a valid message, and logs the first such line. An erased or expired line is no fault, and is not counted. */
    public void countInvalidLine(String source, RejectionException rejection) {
        if (rejection.reason() != RejectionException.Reason.ERASED
                && rejection.reason() != RejectionException.Reason.EXPIRED) {
            countInvalidLines(1, source + ": " + rejection.detail());
        }
    }

    /** {@code example} gives the place and the cause of one of the lines. */
    public void countInvalidLines(long lines, String example) {
        if (lines > 0 && metrics.get(StreamMetrics.Counter.HISTORY_JUNK) == 0) {
            progress.warn("Passing over junk in history, first in " + example);
        }
        metrics.add(StreamMetrics.Counter.HISTORY_JUNK, lines);
    }
}
