package dev.openrec.rebuild;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.xxhash64;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.EntityType;
import dev.openrec.stores.generation.Counts;
import dev.openrec.stores.generation.Generation;
import dev.openrec.stores.history.History;
import dev.openrec.stores.history.Slice;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** The first pass: reads history, resolves each identity once, and writes a generation's {@code mutations}. */
final class Resolution {
    private static final long SMALLEST_TASK_BYTES = 1 << 20;

    private Resolution() {}

    record Result(TaskResults<HistoryParser.Result> parsed, TaskResults<Resolver.Result> resolved) {
        /** The types that have any mutation. */
        Set<EntityType> types() {
            return resolved.all().stream()
                    .flatMap(task -> task.live.keySet().stream())
                    .collect(Collectors.toSet());
        }

        long events() {
            return live(EntityType.EVENT);
        }

        @Nullable
        Long newestEvent() {
            long newest = resolved.all().stream()
                    .mapToLong(task -> task.newestEvent)
                    .max()
                    .orElse(-1);
            return newest < 0 ? null : newest;
        }

        Map<String, String> firstJunk() {
            Map<String, String> first = new TreeMap<>();
            parsed.all().forEach(task -> task.firstJunk().forEach(first::putIfAbsent));
            return first;
        }

        Counts with(Folding.Result folded) {
            Map<String, Long> junk = new TreeMap<>();
            parsed.all().forEach(task -> task.junk().forEach((reason, count) -> junk.merge(reason, count, Long::sum)));
            return new Counts(
                    parsed.sum(HistoryParser.Result::lines),
                    junk,
                    resolved.sum(task -> task.repeats),
                    resolved.sum(task -> task.superseded),
                    resolved.sum(task -> task.deleted),
                    resolved.sum(task -> task.tied),
                    events(),
                    live(EntityType.USER),
                    live(EntityType.ITEM),
                    events() - folded.countedEvents(),
                    folded.newestCountedEvent(),
                    folded.snapshots());
        }

        private long live(EntityType type) {
            return resolved.sum(task -> task.live.getOrDefault(type, 0L));
        }
    }

    static Result run(Cluster cluster, History history, Generation generation) {
        return cluster.step("Resolving history", () -> {
            TaskResults<HistoryParser.Result> parsed = new TaskResults<>(cluster);
            TaskResults<Resolver.Result> resolved = new TaskResults<>(cluster);
            List<List<Slice>> tasks =
                    history.tasks(Math.max(SMALLEST_TASK_BYTES, history.bytes() / (2L * cluster.partitions())));
            JavaRDD<Row> rows = cluster.context()
                    .parallelize(tasks, tasks.size())
                    .flatMap(slices -> new HistoryParser(slices, parsed));
            // Identities share long prefixes, and Spark sorts fastest when the first eight bytes differ.
            Dataset<Row> winners = cluster.grouped(
                            cluster.spark().createDataFrame(rows, LedgerRow.SCHEMA),
                            xxhash64(col(LedgerRow.IDENTITY)),
                            col(LedgerRow.ENTITY_TYPE),
                            col(LedgerRow.IDENTITY),
                            col(LedgerRow.DIGEST))
                    .mapPartitions(
                            (MapPartitionsFunction<Row, Row>) sorted -> new Resolver(sorted, resolved),
                            Encoders.row(LedgerRow.SCHEMA));
            Ledger ledger = new Ledger(cluster, generation);
            ledger.write(winners);

            Result result = new Result(parsed, resolved);
            if (result.types().isEmpty()) {
                throw new OpenrecException("The history at " + history.folder() + " has no valid message."
                        + result.firstJunk().values().stream()
                                .findFirst()
                                .map(junk -> " See " + junk)
                                .orElse(""));
            }
            ledger.readBack(
                    new Ledger.Size(resolved.sum(task -> task.rowsWritten), resolved.sum(task -> task.bytesWritten)));
            return result;
        });
    }
}
