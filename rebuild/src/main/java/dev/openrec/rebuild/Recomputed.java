package dev.openrec.rebuild;

import static org.apache.spark.sql.functions.col;

import dev.openrec.core.Progress;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.serving.SetMember;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.redis.RedisAddress;
import java.io.Serializable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import scala.Tuple2;

/**
 * All that Redis should serve, worked out on Spark from the resolved mutations. Each method brings one kind of key
 * together and hands it to tasks; it returns their results. A type that history lacks starts no job.
 */
public final class Recomputed {
    private final Ledger ledger;
    private final Set<EntityType> inHistory;
    private final boolean inLanes;
    private final Map<Selection, EventRows> events = new HashMap<>();

    Recomputed(Ledger ledger, Set<EntityType> inHistory, boolean inLanes) {
        this.ledger = ledger;
        this.inHistory = inHistory;
        this.inLanes = inLanes;
    }

    /** Resolves another listing of history within the same run. */
    public static Recomputed of(Reading reading, BatchRun run, Progress progress) {
        Location folder = run.staging().resolve("mutations-" + UUID.randomUUID());
        Resolution resolution = Resolution.run(run.cluster(), reading, Resolution.Purpose.CHECK, folder, progress);
        return new Recomputed(resolution.ledger(), reading.history().types(), false);
    }

    /** The history line of each of these identities' winners, where there is one. All come to the driver. */
    public Map<String, byte[]> winners(String step, EntityType type, Set<String> identities) {
        Map<String, byte[]> lines = new HashMap<>();
        if (!identities.isEmpty()) {
            Broadcast<Set<String>> wanted = ledger.cluster().context().broadcast(new HashSet<>(identities));
            Dataset<Row> winners =
                    ledger.of(type).where(col(LedgerRow.WON)).select(LedgerRow.IDENTITY, LedgerRow.MESSAGE);
            lines.putAll(ledger.cluster()
                    .step(
                            step,
                            () -> Cluster.rowsOf(winners)
                                    .filter(row -> wanted.value().contains(row.getString(0)))
                                    .mapToPair(row -> new Tuple2<>(row.getString(0), row.getBinary(1)))
                                    .collectAsMap()));
        }
        return lines;
    }

    /** The same, but never with more than {@link #lanes} tasks at once, so that they can share a limit. */
    public Recomputed inLanes() {
        return new Recomputed(ledger, inHistory, true);
    }

    public int lanes() {
        return ledger.cluster().cores();
    }

    public <R extends Serializable> List<R> eachProfile(
            String step, EntityType type, Selection selection, Task<Profile, R> task) {
        return run(step, type, () -> ProfileRows.profiles(ledger, type, selection), task);
    }

    public <R extends Serializable> List<R> eachScene(String step, Selection selection, Task<Scene, R> task) {
        return run(step, EntityType.ITEM, () -> ProfileRows.scenes(ledger, selection), task);
    }

    /** Each set comes as its members, at least one, those to be removed included. */
    public <R extends Serializable> List<R> eachEventSet(
            String step, Selection selection, Task<Iterator<SetMember>, R> task) {
        return run(step, EntityType.EVENT, () -> eventsOf(selection).sets(), task);
    }

    /** Every entity that an event names, in order of kind and id within a task. */
    public <R extends Serializable> List<R> eachEntity(String step, Selection selection, Task<Activity, R> task) {
        return run(step, EntityType.EVENT, () -> eventsOf(selection).activities(), task);
    }

    /** Those of Redis's keys that openrec could have written, but that no mutation names. */
    public <R extends Serializable> List<R> eachKeyNotNamed(
            String step, RedisAddress redis, Selection selection, Task<String, R> task) {
        return ledger.cluster().step(step, () -> collect(UnnamedKeys.in(redis, ledger, selection), task));
    }

    EventRows eventsOf(Selection selection) {
        return events.computeIfAbsent(selection, absent -> EventRows.of(ledger, selection));
    }

    private <T, R extends Serializable> List<R> run(
            String step, EntityType needed, Supplier<JavaRDD<T>> input, Task<T, R> task) {
        return inHistory.contains(needed) ? ledger.cluster().step(step, () -> collect(input.get(), task)) : List.of();
    }

    private <T, R extends Serializable> List<R> collect(JavaRDD<T> input, Task<T, R> task) {
        return Cluster.collect(inLanes ? input.coalesce(lanes()) : input, task);
    }
}
