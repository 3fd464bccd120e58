package dev.openrec.recall.build;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.message.Event;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.rebuild.BatchJobContext;
import dev.openrec.rebuild.spark.BatchSparkSession;
import dev.openrec.rebuild.spark.KeyedShuffle;
import dev.openrec.rebuild.spark.PartitionTask;
import dev.openrec.recall.model.ItemCategoryAndTags;
import dev.openrec.recall.model.ItemNormsAndHotScores;
import dev.openrec.recall.model.ItemSimilarityCalculator;
import dev.openrec.recall.model.RecallBuildSettings;
import dev.openrec.recall.model.RecallUserEvent;
import dev.openrec.recall.model.SceneItemOrdinals;
import dev.openrec.recall.model.ScoredItem;
import dev.openrec.recall.model.SimilarItems;
import dev.openrec.recall.model.UserItemBasket;
import dev.openrec.recall.store.RecallBuildManifest;
import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.broadcast.Broadcast;
import scala.Tuple2;

/**
 * Computes similar items and hot items with Spark. One shuffle groups the events into baskets, and a second sends each
 * basket to its items. Item pairs are never shuffled: they exist only while one item is being processed. The driver and
 * each task hold a few numbers for each item.
 */
final class RecallModelTrainer {
    private final BatchJobContext run;
    private final RecallBuildSettings rules;
    private final BatchSparkSession cluster;
    private final Broadcast<Set<String>> deletedItems;
    private final ItemEventCounts counts;
    private final Broadcast<SceneItemOrdinals> index;
    private final JavaRDD<UserItemBasket> baskets;
    private final ItemNormsAndHotScores totals;

    /**
     * Trains on the live events up to the epoch second {@code upTo} that show interest in an item that is not deleted.
     */
    RecallModelTrainer(BatchJobContext run, RecallBuildSettings rules, long upTo) {
        this.run = run;
        this.rules = rules;
        this.cluster = run.cluster();
        Broadcast<Set<String>> deleted = cluster.runStep(
                "Finding deleted items",
                () -> run.cluster()
                        .context()
                        .broadcast(new HashSet<>(run.ledger().deletedItemIds())));
        JavaRDD<Event> events = run.ledger()
                .liveEventsUpTo(upTo)
                .filter(event -> rules.weights().showsInterest(RecallUserEvent.of(event))
                        && !deleted.value().contains(event.itemId()));
        this.deletedItems = deleted;
        this.counts = ItemEventCounts.of(cluster, events);
        this.index = cluster.context().broadcast(counts.index());
        this.baskets = baskets(cluster, events.filter(RecallUserEvent::fits), index, rules);
        this.totals = totals(cluster, baskets, index, counts.newestTime());
    }

    Broadcast<Set<String>> deletedItems() {
        return deletedItems;
    }

    ItemEventCounts eventCounts() {
        return counts;
    }

    RecallBuildManifest.Counts counts() {
        return new RecallBuildManifest.Counts(
                counts.events(),
                counts.tooLong(),
                counts.newestTime(),
                counts.eventsByScene().size(),
                index.value().size(),
                totals.baskets(),
                totals.cappedBaskets());
    }

    Map<String, List<ScoredItem>> hot() {
        return totals.hot(index.value(), rules);
    }

    /** By item, for the items that have any. An item whose profile has no category takes the category of its events. */
    Map<String, ItemCategoryAndTags> categoriesAndTags() {
        Broadcast<HashSet<String>> wanted = cluster.context().broadcast(counts.items());
        Map<String, ItemCategoryAndTags> attributes = new TreeMap<>(cluster.runStep(
                "Reading items",
                () -> run.ledger()
                        .liveItems()
                        .filter(item -> wanted.value().contains(item.mutation().identity()))
                        .mapToPair(item -> new Tuple2<>(item.mutation().identity(), ItemCategoryAndTags.ofItem(item)))
                        .collectAsMap()));
        counts.categories()
                .forEach((item, category) -> attributes.put(
                        item,
                        attributes.getOrDefault(item, ItemCategoryAndTags.NONE).orCategory(category)));
        attributes.values().removeIf(ItemCategoryAndTags.NONE::equals);
        return attributes;
    }

    /** Runs the task on each Spark partition's similar items, and returns the tasks' results. */
    <R extends Serializable> List<R> mapSimilarItems(PartitionTask<List<SimilarItems>, R> task) {
        Broadcast<SceneItemOrdinals> items = index;
        Broadcast<ItemNormsAndHotScores> sums = cluster.context().broadcast(totals);
        RecallBuildSettings buildRules = rules;
        JavaRDD<List<SimilarItems>> neighbours = KeyedShuffle.groupAndSort(
                        cluster,
                        baskets,
                        (basket, records) -> basket.sendToEachItem(
                                (packed, number) -> records.add(items.value().item(number), number, packed)))
                .mapPartitions(groups -> {
                    ItemSimilarityCalculator similarities =
                            new ItemSimilarityCalculator(items.value(), sums.value(), buildRules);
                    return PeekingIterator.mapping(groups, item -> similarities.similarTo(item.key(), item.records()));
                });
        return cluster.runStep("Finding similar items", () -> BatchSparkSession.runOnEachPartition(neighbours, task));
    }

    private static JavaRDD<UserItemBasket> baskets(
            BatchSparkSession cluster,
            JavaRDD<Event> events,
            Broadcast<SceneItemOrdinals> index,
            RecallBuildSettings rules) {
        return KeyedShuffle.groupAndSort(cluster, events, (event, records) -> {
                    RecallUserEvent action = RecallUserEvent.of(event);
                    String user = requireNonNull(event.userId());
                    records.add(
                            user + action.scene() + ":" + user.length(),
                            KeyedShuffle.MAX_ORDER - action.time(),
                            action.write(new ByteWriter()).toBytes());
                })
                .map(user -> UserItemBasket.of(
                        PeekingIterator.mapping(user.records(), record -> RecallUserEvent.read(new ByteReader(record))),
                        index.value(),
                        rules));
    }

    private static ItemNormsAndHotScores totals(
            BatchSparkSession cluster,
            JavaRDD<UserItemBasket> baskets,
            Broadcast<SceneItemOrdinals> index,
            long newestTime) {
        return cluster.runStep(
                "Weighing items",
                () -> baskets.mapPartitions(partition -> {
                            ItemNormsAndHotScores totals = new ItemNormsAndHotScores(index.value(), newestTime);
                            partition.forEachRemaining(totals::add);
                            return List.of(totals).iterator();
                        })
                        .treeReduce(ItemNormsAndHotScores::addAll));
    }
}
