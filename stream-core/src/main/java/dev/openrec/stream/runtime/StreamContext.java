package dev.openrec.stream.runtime;

import dev.openrec.core.ProgressListener;
import dev.openrec.core.message.RejectionException;
import dev.openrec.stream.kafka.TopicClient;
import dev.openrec.stream.metrics.StreamMetrics;
import java.time.Clock;
import java.util.List;

/** What every part of a running stream is handed. */
public record StreamContext(StreamOptions options, Clock clock, ProgressListener progress, StreamMetrics metrics) {
    /** Whether this process has committed no checkpoint yet. */
    public boolean isFirstStart() {
        return metrics.lastCheckpoint().isEmpty();
    }

    /** Counts a rejected Kafka record, and logs the first one for each reason. */
    public void countRejected(TopicClient.TopicRecord delivery, RejectionException why) {
        if (metrics.countRejected(delivery, why)) {
            progress.note("Rejected " + delivery.partition() + " offset " + delivery.offset() + " as " + why.reason()
                    + ": " + why.detail() + ". More of this kind are only counted.");
        }
    }

    /** Sets the problems that a store has now. A new one gets a line, and so does the end of the last one. */
    public void reportProblems(StreamMetrics.Store store, List<String> problems) {
        List<String> before = metrics.replaceProblems(store, problems);
        problems.stream().filter(problem -> !before.contains(problem)).forEach(progress::note);
        if (problems.isEmpty() && !before.isEmpty()) {
            progress.note("This problem has ended: " + before.get(0));
        }
    }

    /** The first gets a line. */
    public void countInvalidLine(String source, RejectionException why) {
        if (metrics.get(StreamMetrics.Counter.HISTORY_JUNK) == 0) {
            progress.note("Passing over junk in history, first in " + source + ": " + why.detail());
        }
        metrics.add(StreamMetrics.Counter.HISTORY_JUNK, 1);
    }
}
