package dev.openrec.rebuild.restore;

import dev.openrec.client.connection.RedisAddress;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.serving.redis.RedisWriter;
import dev.openrec.serving.redis.WriteOutcome;
import dev.openrec.serving.redis.WrongTypeKeyRegistry;
import java.io.Serializable;
import java.util.EnumMap;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Counts the outcomes of a restore's writes, by kind of key. */
final class RestoreTally implements Serializable {
    private static final long serialVersionUID = 1;

    private final long[][] counts = new long[RedisKeyKind.values().length][WriteOutcome.values().length];
    private final TreeSet<String> wrongTypeKeys = new TreeSet<>();
    private boolean resumed;

    @SuppressWarnings("EnumOrdinal") // The array never leaves this job.
    Consumer<WriteOutcome> counterOf(RedisKeyKind kind) {
        long[] ofKind = counts[kind.ordinal()];
        return outcome -> ofKind[outcome.ordinal()]++;
    }

    /** Waits for the outcomes of all the writer's writes. */
    RestoreTally flush(RedisWriter writer) {
        writer.flush();
        wrongTypeKeys.addAll(writer.wrongTypeKeys());
        return this;
    }

    void markResumed() {
        resumed = true;
    }

    void add(RestoreTally other) {
        for (int kind = 0; kind < counts.length; kind++) {
            for (int outcome = 0; outcome < counts[kind].length; outcome++) {
                counts[kind][outcome] += other.counts[kind][outcome];
            }
        }
        wrongTypeKeys.addAll(other.wrongTypeKeys);
        resumed |= other.resumed;
    }

    boolean isAllWritten() {
        return Stream.of(RedisKeyKind.values())
                .allMatch(kind -> Stream.of(WriteOutcome.values())
                        .allMatch(outcome -> outcome == WriteOutcome.WRITTEN || count(kind, outcome) == 0));
    }

    RedisRestorer.Result toResult(RedisAddress redis) {
        Map<RedisKeyKind, RedisRestorer.WriteCounts> writes = new EnumMap<>(RedisKeyKind.class);
        for (RedisKeyKind kind : RedisKeyKind.values()) {
            writes.put(
                    kind,
                    new RedisRestorer.WriteCounts(
                            count(kind, WriteOutcome.WRITTEN),
                            count(kind, WriteOutcome.SUPERSEDED),
                            count(kind, WriteOutcome.LEFT_TO_DATA_PROCESSOR)));
        }
        return new RedisRestorer.Result(
                writes,
                resumed,
                wrongTypeKeys.isEmpty()
                        ? null
                        : WrongTypeKeyRegistry.describe(redis, wrongTypeKeys.size(), wrongTypeKeys));
    }

    @SuppressWarnings("EnumOrdinal") // The array never leaves this job.
    private long count(RedisKeyKind kind, WriteOutcome outcome) {
        return counts[kind.ordinal()][outcome.ordinal()];
    }
}
