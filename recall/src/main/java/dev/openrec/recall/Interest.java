package dev.openrec.recall;

import dev.openrec.core.message.Event;
import dev.openrec.core.recall.ActionWeights;
import dev.openrec.core.recall.UserAction;
import dev.openrec.rebuild.BatchRun;
import dev.openrec.rebuild.Cluster;
import java.util.HashSet;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.broadcast.Broadcast;

/**
 * The live events that a model learns from: those that show interest in an item that is not deleted.
 *
 * @param upTo the last second whose events count
 */
record Interest(BatchRun run, ActionWeights weights, long upTo, Broadcast<HashSet<String>> deleted) {
    static Interest in(BatchRun run, ActionWeights weights, long upTo) {
        Cluster cluster = run.cluster();
        return new Interest(
                run,
                weights,
                upTo,
                cluster.step(
                        "Finding deleted items",
                        () -> cluster.context()
                                .broadcast(new HashSet<>(run.items().deletedIds()))));
    }

    JavaRDD<Event> events() {
        return withMisfits().filter(UserAction::fits);
    }

    /** Also with the events that have too long a name. */
    JavaRDD<Event> withMisfits() {
        ActionWeights weighing = weights;
        Broadcast<HashSet<String>> gone = deleted;
        return run.liveEvents()
                .upTo(upTo)
                .filter(event -> weighing.showsInterest(UserAction.of(event))
                        && !gone.value().contains(event.itemId()));
    }
}
