package dev.openrec.recall.build;

import static java.util.Objects.requireNonNull;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.max;

import dev.openrec.core.message.Event;
import dev.openrec.rebuild.spark.BatchSparkSession;
import dev.openrec.rebuild.spark.SparkInternalRow;
import dev.openrec.recall.model.RecallUserEvent;
import dev.openrec.recall.model.SceneItemOrdinals;
import dev.openrec.recall.model.ScoredItem;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * Counts the training events of each item, which also tells which items the model covers.
 *
 * @param eventsByScene the number of events, by scene and then by item
 * @param categories each item's category, from its newest event that states one
 * @param tooLong the number of events left out because an id or a name is too long
 */
record ItemEventCounts(
        Map<String, Map<String, Long>> eventsByScene, Map<String, String> categories, long newestTime, long tooLong) {
    private static final StructType ACTIONS = new StructType()
            .add("scene", DataTypes.StringType)
            .add("item", DataTypes.StringType)
            .add("category", DataTypes.StringType)
            .add("time", DataTypes.LongType);

    static ItemEventCounts of(BatchSparkSession cluster, JavaRDD<Event> trainingEvents) {
        List<Row> rows = cluster.runStep(
                "Counting items",
                () -> cluster.frameOf(trainingEvents.map(ItemEventCounts::rowOf), ACTIONS)
                        .groupBy("scene", "item", "category")
                        .agg(count("time"), max("time"))
                        .collectAsList());
        Map<String, Map<String, Long>> events = new HashMap<>();
        Map<String, RecallUserEvent> newestWithCategory = new HashMap<>();
        long newestTime = 0;
        long tooLong = 0;
        for (Row row : rows) {
            if (row.isNullAt(1)) {
                tooLong += row.getLong(3);
                continue;
            }
            RecallUserEvent newest =
                    new RecallUserEvent(row.getLong(4), row.getString(0), row.getString(1), "", row.getString(2));
            events.computeIfAbsent(newest.scene(), scene -> new HashMap<>())
                    .merge(newest.item(), row.getLong(3), Long::sum);
            newestTime = Math.max(newestTime, newest.time());
            if (newest.category() != null) {
                newestWithCategory.merge(newest.item(), newest, BinaryOperator.minBy(RecallUserEvent.NEWEST_FIRST));
            }
        }
        Map<String, String> categories = new HashMap<>();
        newestWithCategory.forEach((item, action) -> categories.put(item, requireNonNull(action.category())));
        return new ItemEventCounts(events, categories, newestTime, tooLong);
    }

    long events() {
        return eventsByScene.values().stream()
                .flatMap(items -> items.values().stream())
                .mapToLong(count -> count)
                .sum();
    }

    HashSet<String> items() {
        HashSet<String> items = new HashSet<>();
        eventsByScene.values().forEach(ofScene -> items.addAll(ofScene.keySet()));
        return items;
    }

    SceneItemOrdinals index() {
        Map<String, Set<String>> items = new HashMap<>();
        eventsByScene.forEach((scene, ofScene) -> items.put(scene, ofScene.keySet()));
        return new SceneItemOrdinals(items);
    }

    /** Each scene's items, those with the most events first. */
    HashMap<String, List<String>> popular() {
        HashMap<String, List<String>> popular = new HashMap<>();
        eventsByScene.forEach((scene, items) -> popular.put(
                scene,
                items.entrySet().stream()
                        .map(item ->
                                new ScoredItem(item.getKey(), item.getValue().doubleValue()))
                        .sorted(ScoredItem.BEST_FIRST)
                        .map(ScoredItem::item)
                        .toList()));
        return popular;
    }

    /** An event that does not fit becomes a row with only its time, so that it is counted in {@link #tooLong}. */
    private static SparkInternalRow rowOf(Event event) {
        if (!RecallUserEvent.fits(event)) {
            return SparkInternalRow.of(null, null, null, event.time());
        }
        RecallUserEvent action = RecallUserEvent.of(event);
        return SparkInternalRow.of(action.scene(), action.item(), action.category(), action.time());
    }
}
