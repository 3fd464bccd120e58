package dev.openrec.recall;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.message.Event;
import dev.openrec.core.recall.Basket;
import dev.openrec.core.recall.BuildRules;
import dev.openrec.core.recall.ItemIndex;
import dev.openrec.core.recall.ItemTotals;
import dev.openrec.core.recall.Labels;
import dev.openrec.core.recall.Neighbours;
import dev.openrec.core.recall.Scored;
import dev.openrec.core.recall.Similarities;
import dev.openrec.core.recall.UserAction;
import dev.openrec.rebuild.Cluster;
import dev.openrec.rebuild.Cursor;
import dev.openrec.rebuild.Groups;
import dev.openrec.rebuild.Task;
import dev.openrec.stores.recall.BuildManifest;
import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.broadcast.Broadcast;
import scala.Tuple2;

/**
 * A model, as Spark makes it. Events are shuffled once into baskets, and each basket is then sent to its items; pairs exist
 * only within one item's turn, and are never shuffled. The driver and each task hold a few numbers for each item.
 */
final class Learning {
    private final Interest interest;
    private final BuildRules rules;
    private final Cluster cluster;
    private final Census census;
    private final Broadcast<ItemIndex> index;
    private final JavaRDD<Basket> baskets;
    private final ItemTotals totals;

    Learning(Interest interest, Census census, BuildRules rules) {
        this.interest = interest;
        this.rules = rules;
        this.cluster = interest.run().cluster();
        this.census = census;
        this.index = cluster.context().broadcast(census.index());
        this.baskets = baskets(cluster, interest.events(), index, rules);
        this.totals = totals(cluster, baskets, index, census.newestTime());
    }

    BuildManifest.Counts counts() {
        return new BuildManifest.Counts(
                census.events(),
                census.tooLong(),
                census.newestTime(),
                census.eventsByScene().size(),
                index.value().size(),
                totals.baskets(),
                totals.cappedBaskets());
    }

    Map<String, List<Scored>> hot() {
        return totals.hot(index.value(), rules);
    }

    /** Of the items that have any: an item's own, and failing that the category of its events. */
    Map<String, Labels> labels() {
        Broadcast<HashSet<String>> wanted = cluster.context().broadcast(census.items());
        Map<String, Labels> labels = new TreeMap<>(cluster.step(
                "Reading items",
                () -> interest.run()
                        .items()
                        .live()
                        .filter(item -> wanted.value().contains(item.mutation().identity()))
                        .mapToPair(item -> new Tuple2<>(item.mutation().identity(), Labels.ofItem(item)))
                        .collectAsMap()));
        census.categories()
                .forEach((item, category) ->
                        labels.put(item, labels.getOrDefault(item, Labels.NONE).orCategory(category)));
        labels.values().removeIf(Labels.NONE::equals);
        return labels;
    }

    /** Runs a task on the neighbours of each partition's items, and returns its results. */
    <R extends Serializable> List<R> eachPartition(Task<List<Neighbours>, R> task) {
        Broadcast<ItemIndex> items = index;
        Broadcast<ItemTotals> sums = cluster.context().broadcast(totals);
        BuildRules by = rules;
        JavaRDD<List<Neighbours>> neighbours = Groups.of(
                        cluster,
                        baskets,
                        (basket, records) -> basket.handOut(
                                (packed, number) -> records.add(items.value().item(number), number, packed)))
                .mapPartitions(groups -> {
                    Similarities similarities = new Similarities(items.value(), sums.value(), by);
                    return Cursor.mapping(groups, item -> similarities.of(item.key(), item.records()));
                });
        return cluster.step("Finding similar items", () -> Cluster.collect(neighbours, task));
    }

    private static JavaRDD<Basket> baskets(
            Cluster cluster, JavaRDD<Event> events, Broadcast<ItemIndex> index, BuildRules rules) {
        return Groups.of(cluster, events, (event, records) -> {
                    UserAction action = UserAction.of(event);
                    String user = requireNonNull(event.userId());
                    records.add(
                            user + action.scene() + ":" + user.length(),
                            Groups.LAST - action.time(),
                            action.write(new ByteWriter()).toBytes());
                })
                .map(user -> Basket.of(
                        Cursor.mapping(user.records(), record -> UserAction.read(new ByteReader(record))),
                        index.value(),
                        rules));
    }

    private static ItemTotals totals(
            Cluster cluster, JavaRDD<Basket> baskets, Broadcast<ItemIndex> index, long newestTime) {
        return cluster.step(
                "Weighing items",
                () -> baskets.mapPartitions(some -> {
                            ItemTotals totals = new ItemTotals(index.value(), newestTime);
                            some.forEachRemaining(totals::add);
                            return List.of(totals).iterator();
                        })
                        .treeReduce(ItemTotals::addAll));
    }
}
