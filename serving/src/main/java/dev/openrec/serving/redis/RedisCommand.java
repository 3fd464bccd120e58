package dev.openrec.serving.redis;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Protocol;

/**
 * A command, and the keys to name if Redis refuses it.
 *
 * @param script what the command runs, if it is EVAL; the arguments are then those that follow the script
 */
record RedisCommand(Protocol.Command command, @Nullable RedisScript script, List<byte[]> arguments, List<String> keys) {
    /** About what Redis needs for each argument of a queued command, besides its bytes. */
    private static final int ARGUMENT_BYTES = 64;

    /** More arguments may be added to it. */
    static RedisCommand of(Protocol.Command command, String key, Object... more) {
        List<byte[]> arguments = ScriptCall.bytes(key);
        arguments.addAll(ScriptCall.bytes(more));
        return new RedisCommand(command, null, arguments, List.of(key));
    }

    static RedisCommand set(String key, byte[] value) {
        return of(Protocol.Command.SET, key, (Object) value);
    }

    static RedisCommand calling(ScriptCall call) {
        List<byte[]> arguments = ScriptCall.bytes(call.keys().size());
        arguments.addAll(ScriptCall.bytes(call.keys().toArray()));
        arguments.addAll(call.arguments());
        return new RedisCommand(Protocol.Command.EVAL, call.script(), arguments, call.keys());
    }

    /**
     * Each call brings its own scripts, so it does not matter what Redis has cached: the first step of each has the
     * source, and the rest only its hash.
     */
    static void addAll(List<RedisCommand> steps, Pipeline pipeline) {
        Set<RedisScript> sent = EnumSet.noneOf(RedisScript.class);
        for (RedisCommand step : steps) {
            RedisScript script = step.script();
            if (script == null) {
                pipeline.sendCommand(step.command(), step.arguments().toArray(byte[][]::new));
            } else {
                boolean first = sent.add(script);
                List<byte[]> arguments = ScriptCall.bytes(first ? script.source() : script.sha1());
                arguments.addAll(step.arguments());
                pipeline.sendCommand(
                        first ? step.command() : Protocol.Command.EVALSHA, arguments.toArray(byte[][]::new));
            }
        }
    }

    long queuedBytes() {
        return arguments.stream()
                .mapToLong(argument -> (long) ARGUMENT_BYTES + argument.length)
                .sum();
    }
}
