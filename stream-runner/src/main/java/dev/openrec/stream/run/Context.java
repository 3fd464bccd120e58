package dev.openrec.stream.run;

import dev.openrec.core.Progress;
import dev.openrec.core.message.Rejection;
import dev.openrec.stream.source.Topics;
import java.time.Clock;
import java.util.List;

/** What every part of a running stream is handed. */
public record Context(Policy policy, Clock clock, Progress progress, Vitals vitals) {
    /** The first of each reason gets a line. */
    public void countRejected(Topics.Delivery delivery, Rejection why) {
        if (vitals.reject(delivery, why)) {
            progress.note("Rejected " + delivery.partition() + " offset " + delivery.offset() + " as " + why.reason()
                    + ": " + why.detail() + ". More of this kind are only counted.");
        }
    }

    /** Sets the problems that a store has now. A new one gets a line, and so does the end of the last one. */
    public void report(Vitals.Store store, List<String> problems) {
        List<String> before = vitals.replaceProblems(store, problems);
        problems.stream().filter(problem -> !before.contains(problem)).forEach(progress::note);
        if (problems.isEmpty() && !before.isEmpty()) {
            progress.note("This problem has ended: " + before.get(0));
        }
    }

    /** The first gets a line. */
    public void countJunk(String source, Rejection why) {
        if (vitals.get(Vitals.Count.HISTORY_JUNK) == 0) {
            progress.note("Passing over junk in history, first in " + source + ": " + why.detail());
        }
        vitals.add(Vitals.Count.HISTORY_JUNK, 1);
    }
}
