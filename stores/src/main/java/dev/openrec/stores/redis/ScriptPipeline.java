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

    /** A call whose outcome is handed to {@code then}, at the latest on {@link #flush}. */
    record Call(Script script, List<String> keys, List<byte[]> arguments, Consumer<Outcome> then) {}

    ScriptPipeline(RedisAddress redis) {
        this.redis = redis;
        try {
            this.jedis = redis.connect();
        } catch (JedisException e) {
            throw redis.failure(e);
        }
    }

    void send(Call call) {
        batch.add(call);
        call.arguments().forEach(argument -> batchBytes += argument.length);
        if (batch.size() >= BATCH_CALLS || batchBytes >= BATCH_BYTES) {
            flush();
        }
    }

    /** Sends a call and waits for its outcome. */
    Outcome run(Script script, List<String> keys, List<byte[]> arguments) {
        List<Outcome> outcome = new ArrayList<>();
        batch.add(new Call(script, keys, arguments, outcome::add));
        flush();
        return outcome.get(0);
    }

    void flush() {
        List<Response<Object>> replies = new ArrayList<>();
        try {
            for (Call call : batch) {
                loaded.computeIfAbsent(
                        call.script(),
                        script -> jedis.scriptLoad(script.source().getBytes(UTF_8)));
            }
            try (Pipeline pipeline = jedis.pipelined()) {
                for (Call call : batch) {
                    List<byte[]> keys =
                            call.keys().stream().map(key -> key.getBytes(UTF_8)).toList();
                    replies.add(pipeline.evalsha(loaded.get(call.script()), keys, call.arguments()));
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
            String cause = String.valueOf(e.getMessage()).replaceFirst("\\.? script: .*", "");
            throw new OpenrecException(
                    "Redis at " + redis + " refused a write to " + String.join(" and ", call.keys()) + ": " + cause
                            + ". Mend that and run the command again.",
                    e);
        }
    }
}
