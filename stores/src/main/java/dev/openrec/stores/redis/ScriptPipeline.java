package dev.openrec.stores.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.OpenrecException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Response;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisException;

/** Sends script calls in bounded batches on one connection, and checks every reply. */
final class ScriptPipeline implements AutoCloseable {
    private static final int BATCH_CALLS = 500;
    private static final long BATCH_BYTES = 4 << 20;

    private final RedisAddress redis;
    private final Jedis jedis;
    private final Map<Script, byte[]> loaded = new EnumMap<>(Script.class);
    private final List<Call> batch = new ArrayList<>();
    private long batchBytes;

    private record Call(ScriptCall script, Consumer<Outcome> then) {}

    ScriptPipeline(RedisAddress redis) {
        this.redis = redis;
        try {
            this.jedis = redis.connect();
        } catch (JedisException e) {
            throw redis.failure(e);
        }
    }

    /** The outcome is handed to {@code then}, at the latest on {@link #flush}. */
    void send(ScriptCall call, Consumer<Outcome> then) {
        batch.add(new Call(call, then));
        call.arguments().forEach(argument -> batchBytes += argument.length);
        if (batch.size() >= BATCH_CALLS || batchBytes >= BATCH_BYTES) {
            flush();
        }
    }

    /** Sends a call and waits for its outcome. */
    Outcome run(ScriptCall call) {
        List<Outcome> outcome = new ArrayList<>();
        batch.add(new Call(call, outcome::add));
        flush();
        return outcome.get(0);
    }

    void flush() {
        List<Response<Object>> replies = new ArrayList<>();
        try {
            for (Call call : batch) {
                loaded.computeIfAbsent(
                        call.script().script(),
                        script -> jedis.scriptLoad(script.source().getBytes(UTF_8)));
            }
            try (Pipeline pipeline = jedis.pipelined()) {
                for (Call call : batch) {
                    ScriptCall script = call.script();
                    replies.add(pipeline.evalsha(loaded.get(script.script()), script.keyBytes(), script.arguments()));
                }
            }
        } catch (JedisException e) {
            throw redis.failure(e);
        }
        for (int i = 0; i < batch.size(); i++) {
            batch.get(i).then().accept(outcomeOf(batch.get(i), replies.get(i)));
        }
        batch.clear();
        batchBytes = 0;
    }

    @Override
    public void close() {
        jedis.close();
    }

    private Outcome outcomeOf(Call call, Response<Object> reply) {
        try {
            return Outcome.valueOf(new String((byte[]) reply.get(), UTF_8));
        } catch (JedisDataException e) {
            throw new OpenrecException(
                    redis.refusal(call.script().keys(), e) + ". Mend that and run the command again.", e);
        }
    }
}
