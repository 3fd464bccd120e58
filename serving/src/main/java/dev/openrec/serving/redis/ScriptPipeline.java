package dev.openrec.serving.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.serving.redis.connection.RedisAddress;
import dev.openrec.serving.redis.connection.RedisConnection;
import dev.openrec.serving.redis.connection.RedisErrors;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.exceptions.JedisNoScriptException;

/** Sends script calls in bounded batches on one connection, and checks every reply. Calls in a batch may be reordered. */
public final class ScriptPipeline implements AutoCloseable {
    private static final int BATCH_CALLS = 500;
    private static final long BATCH_BYTES = 4 << 20;

    /** Under a limited rate, batches are small enough for this many a second. */
    private static final int BATCHES_PER_SECOND = 20;

    private final RedisAddress redis;
    private final RedisConnection connection;
    private final double callsPerSecond;
    private final Set<String> wrongType = new HashSet<>();
    private List<Call> batch = new ArrayList<>();
    private long batchBytes;
    private long lastSentNanos = System.nanoTime();

    private record Call(ScriptCall script, Consumer<WriteOutcome> then) {}

    /** {@code callsPerSecond} is infinite for no limit. */
    public ScriptPipeline(RedisAddress redis, double callsPerSecond) {
        this.redis = redis;
        this.connection = RedisConnection.open(redis);
        this.callsPerSecond = callsPerSecond;
    }

    /** The outcome is handed to {@code then}, at the latest on {@link #flush}. */
    public void send(ScriptCall call, Consumer<WriteOutcome> then) {
        batch.add(new Call(call, then));
        call.arguments().forEach(argument -> batchBytes += argument.length);
        if (batch.size() >= Math.min(BATCH_CALLS, callsPerSecond / BATCHES_PER_SECOND) || batchBytes >= BATCH_BYTES) {
            flush();
        }
    }

    /** Sends a call after all those before it, and waits for its outcome. */
    public WriteOutcome run(ScriptCall call) {
        flush();
        List<WriteOutcome> outcome = new ArrayList<>();
        batch.add(new Call(call, outcome::add));
        flush();
        return outcome.get(0);
    }

    public void flush() {
        batchBytes = 0;
        while (!batch.isEmpty()) {
            List<Call> calls = batch;
            batch = new ArrayList<>();
            keepPace(calls.size());
            List<Object> replies = connection.callReconnectingIfIdle(jedis -> {
                Pipeline pipeline = jedis.pipelined();
                RedisCommand.addAll(
                        calls.stream()
                                .map(call -> RedisCommand.calling(call.script()))
                                .toList(),
                        pipeline);
                return pipeline.syncAndReturnAll();
            });
            for (int i = 0; i < calls.size(); i++) {
                take(calls.get(i), replies.get(i));
            }
        }
    }

    /** For commands other than scripts. Calls that are waiting for a {@link #flush} have not been sent yet. */
    public RedisConnection link() {
        return connection;
    }

    /** The sets that calls have come to {@link WriteOutcome#WRONG_TYPE} for. */
    Set<String> wrongTypeKeys() {
        return wrongType;
    }

    @Override
    public void close() {
        connection.close();
    }

    private void take(Call call, Object reply) {
        if (reply instanceof JedisNoScriptException) {
            // SCRIPT FLUSH came in mid-batch.
            batch.add(call);
        } else if (reply instanceof JedisException refusal && isForWrongType(call, refusal)) {
            call.then().accept(WriteOutcome.WRONG_TYPE);
        } else if (reply instanceof JedisException refusal
                && String.valueOf(refusal.getMessage()).contains("EVICTED: ")) {
            throw new RedisEvictionMonitor(redis, connection).evictionFailure();
        } else if (reply instanceof JedisException refusal) {
            String refused =
                    RedisErrors.describeRefusedWrite(redis, call.script().keys(), refusal);
            throw RedisErrors.isCausedByFailover(refusal)
                    ? new OutageException(refused)
                    : new OpenrecException(refused + ". Mend that and run the command again.", refusal);
        } else {
            call.then().accept(WriteOutcome.valueOf(new String((byte[]) reply, UTF_8)));
        }
    }

    private boolean isForWrongType(Call call, JedisException refusal) {
        return WrongTypeKeyRegistry.suspectedKey(call.script().keys(), refusal)
                .filter(set -> wrongType.contains(set)
                        || wrongType.addAll(WrongTypeKeyRegistry.findWrongType(List.of(set), connection)))
                .isPresent();
    }

    private void keepPace(int calls) {
        long due = lastSentNanos + (long) (calls * 1e9 / callsPerSecond);
        Pauses.sleep(Duration.ofNanos(due - System.nanoTime()));
        lastSentNanos = System.nanoTime();
    }
}
