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
import dev.openrec.stores.redis.WrongTypeKeys;
import java.io.IOException;
import java.io.Serializable;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Writes a generation to Redis from the executors, in the order of {@link KeyKind}. */
record RedisRestore(RedisAddress redis, Fence fence, NewItems newItems) implements Serializable {
    private interface Writing<T> extends Serializable {
        void write(T one, FencedWriter writer, Consumer<Outcome> outcomes) throws IOException;
    }

    /** What one task's writes came to. */
    private record Done(EnumMap<Outcome, Long> outcomes, Set<String> wrongTypeKeys) implements Serializable {}

    /** {@code wrongType} describes the keys of the wrong type, which were passed over; null if there are none. */
    record Result(Map<KeyKind, Writes> writes, @Nullable String wrongType) {}

    Result run(Cluster cluster, Recomputed all, List<SnapshotFile> snapshots) {
        SortedSet<String> wrongType = new TreeSet<>();
        Function<List<Done>, Writes> total = tasks -> {
            tasks.forEach(task -> wrongType.addAll(task.wrongTypeKeys()));
            return totalOf(tasks);
        };
        Map<KeyKind, Writes> writes = new EnumMap<>(KeyKind.class);
        Task<Profile, Done> profiles = task((profile, writer, outcomes) ->
                writer.profile(profile.winner(), profile.scenesLeft(), profile.withdrawn(), outcomes));
        writes.put(
                KeyKind.ITEMS, total.apply(all.eachProfile("Writing items", EntityType.ITEM, Selection.ALL, profiles)));
        writes.put(
                KeyKind.NEW_ITEMS,
                total.apply(all.eachScene("Writing new: sets", Selection.ALL, task(this::writeNewItems))));
        writes.put(
                KeyKind.USERS, total.apply(all.eachProfile("Writing users", EntityType.USER, Selection.ALL, profiles)));
        writes.put(
                KeyKind.EVENT_SETS,
                total.apply(all.eachEventSet(
                        "Writing event sets",
                        Selection.ALL,
                        task((members, writer, outcomes) -> writer.eventSet(members, outcomes)))));
        Task<SnapshotFile, Done> files = task((file, writer, outcomes) ->
                file.forEach((entity, json) -> writer.snapshot(entity, () -> json, outcomes)));
        writes.put(
                KeyKind.SNAPSHOTS,
                total.apply(cluster.step(
                        "Writing snapshots",
                        () -> Cluster.collect(cluster.context().parallelize(snapshots, snapshots.size()), files))));
        return new Result(
                writes, wrongType.isEmpty() ? null : WrongTypeKeys.describe(redis, wrongType.size(), wrongType));
    }

    private <T> Task<T, Done> task(Writing<T> writing) {
        return partition -> {
            EnumMap<Outcome, Long> outcomes = new EnumMap<>(Outcome.class);
            try (FencedWriter writer = FencedWriter.writing(redis, fence, Double.POSITIVE_INFINITY)) {
                while (partition.hasNext()) {
                    writing.write(partition.next(), writer, outcome -> outcomes.merge(outcome, 1L, Long::sum));
                }
                writer.flush();
                return new Done(outcomes, writer.wrongTypeKeys());
            }
        };
    }

    private static Writes totalOf(List<Done> tasks) {
        ToLongFunction<Outcome> total = outcome -> tasks.stream()
                .mapToLong(task -> task.outcomes().getOrDefault(outcome, 0L))
                .sum();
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
