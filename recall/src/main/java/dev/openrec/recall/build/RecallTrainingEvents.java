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
 * The live events that a model is trained on: those that show interest in an item that is not deleted.
 *
 * @param upTo the last epoch second whose events count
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
                                .broadcast(new HashSet<>(run.ledger().deletedItemIds()))));
    }

    JavaRDD<Event> events() {
        return includingTooLong().filter(UserAction::fits);
    }

    /** Includes the events that {@link #events} leaves out because an id or a name is too long. */
    JavaRDD<Event> includingTooLong() {
        ActionWeights actionWeights = weights;
        Broadcast<HashSet<String>> deletedItems = deleted;
        return run.ledger()
                .liveEventsUpTo(upTo)
                .filter(event -> actionWeights.showsInterest(UserAction.of(event))
                        && !deletedItems.value().contains(event.itemId()));
    }
}
