package dev.openrec.rebuild;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.serving.Fence;
import dev.openrec.core.serving.KeyKind;
import dev.openrec.core.serving.NewItems;
import dev.openrec.rebuild.RebuildReport.Writes;
import dev.openrec.stores.generation.SnapshotFile;
import dev.openrec.stores.redis.FencedWriter;
import dev.openrec.stores.redis.Outcome;
import dev.openrec.stores.redis.RedisAddress;
import java.io.IOException;
import java.io.Serializable;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;

/** Writes a generation to Redis from the executors, in the order of {@link KeyKind}. */
record RedisRestore(RedisAddress redis, Fence fence, NewItems newItems) implements Serializable {
    private interface Writing<T> extends Serializable {
        void write(T one, FencedWriter writer, Consumer<Outcome> outcomes) throws IOException;
    }

    Map<KeyKind, Writes> run(Cluster cluster, Recomputed all, List<SnapshotFile> snapshots) {
        Map<KeyKind, Writes> writes = new EnumMap<>(KeyKind.class);
        Task<Profile, EnumMap<Outcome, Long>> profiles =
                task((profile, writer, outcomes) -> writer.profile(profile.winner(), profile.scenesLeft(), outcomes));
        writes.put(KeyKind.ITEMS, total(all.eachProfile("Writing items", EntityType.ITEM, Selection.ALL, profiles)));
        writes.put(
                KeyKind.NEW_ITEMS, total(all.eachScene("Writing new: sets", Selection.ALL, task(this::writeNewItems))));
        writes.put(KeyKind.USERS, total(all.eachProfile("Writing users", EntityType.USER, Selection.ALL, profiles)));
        writes.put(
                KeyKind.EVENT_SETS,
                total(all.eachEventSet(
                        "Writing event sets",
                        Selection.ALL,
                        task((members, writer, outcomes) -> writer.eventSet(members, outcomes)))));
        Task<SnapshotFile, EnumMap<Outcome, Long>> files = task((file, writer, outcomes) ->
                file.forEach((entity, json) -> writer.snapshot(entity, () -> json, outcomes)));
        writes.put(
                KeyKind.SNAPSHOTS,
                total(cluster.step(
                        "Writing snapshots",
                        () -> Cluster.collect(cluster.context().parallelize(snapshots, snapshots.size()), files))));
        return writes;
    }

    private <T> Task<T, EnumMap<Outcome, Long>> task(Writing<T> writing) {
        return partition -> {
            EnumMap<Outcome, Long> outcomes = new EnumMap<>(Outcome.class);
            try (FencedWriter writer = FencedWriter.writing(redis, fence, Double.POSITIVE_INFINITY)) {
                while (partition.hasNext()) {
                    writing.write(partition.next(), writer, outcome -> outcomes.merge(outcome, 1L, Long::sum));
                }
                writer.flush();
            }
            return outcomes;
        };
    }

    private static Writes total(List<EnumMap<Outcome, Long>> tasks) {
        ToLongFunction<Outcome> total = outcome ->
                tasks.stream().mapToLong(task -> task.getOrDefault(outcome, 0L)).sum();
        return new Writes(
                total.applyAsLong(Outcome.WRITTEN),
                total.applyAsLong(Outcome.SUPERSEDED),
                total.applyAsLong(Outcome.LEFT_TO_OTHER_JOB));
    }

    /** Items that have left the scene went with their profiles. */
    private void writeNewItems(Scene scene, FencedWriter writer, Consumer<Outcome> outcomes) {
        for (long newer = 0; scene.items().hasNext(); newer++) {
            Scene.Item item = scene.items().next();
            if (!scene.stillHas(item)) {
                break;
            } else if (newItems.hasRoomAfter(newer)) {
                writer.addNewItem(item.mutation(), scene.name(), outcomes);
            } else {
                writer.rescoreNewItem(item.mutation(), scene.name());
            }
        }
        writer.trimNewItems(scene.name(), newItems);
    }
}
