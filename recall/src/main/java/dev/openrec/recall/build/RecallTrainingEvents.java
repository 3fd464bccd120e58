package dev.openrec.recall.build;

import dev.openrec.core.message.Event;
import dev.openrec.rebuild.BatchJobContext;
import dev.openrec.rebuild.spark.SparkCluster;
import dev.openrec.recall.model.ActionWeights;
import dev.openrec.recall.model.UserAction;
import java.util.HashSet;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.broadcast.Broadcast;

/**
 * The live events that a model learns from: those that show interest in an item that is not deleted.
 *
 * @param upTo the last second whose events count
 */
record RecallTrainingEvents(BatchJobContext run, ActionWeights weights, long upTo, Broadcast<HashSet<String>> deleted) {
    static RecallTrainingEvents in(BatchJobContext run, ActionWeights weights, long upTo) {
        SparkCluster cluster = run.cluster();
        return new RecallTrainingEvents(
                run,
                weights,
                upTo,
                cluster.runStep(
                        "Finding deleted items",
                        () -> cluster.context()
                                .broadcast(new HashSet<>(run.items().deletedIds()))));
    }

    JavaRDD<Event> events() {
        return includingTooLong().filter(UserAction::fits);
    }

    /** Also with the events that have too long a name. */
    JavaRDD<Event> includingTooLong() {
        ActionWeights weighing = weights;
        Broadcast<HashSet<String>> gone = deleted;
        return run.liveEvents()
                .upTo(upTo)
                .filter(event -> weighing.showsInterest(UserAction.of(event))
                        && !gone.value().contains(event.itemId()));
    }
}
