package dev.openrec.stores.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Set;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Protocol;

/** A command, and the keys to name if Redis refuses it. */
record Step(Protocol.Command command, List<byte[]> arguments, List<String> keys) {
    static Step set(String key, byte[] value) {
        return new Step(Protocol.Command.SET, List.of(key.getBytes(UTF_8), value), List.of(key));
    }

    /**
     * Each batch brings its own scripts, so it does not matter what Redis has cached: the first call of each has the
     * source, and the rest only its hash. {@code sent} is the batch's record of that.
     */
    static Step calling(ScriptCall call, Set<Script> sent) {
        boolean first = sent.add(call.script());
        List<byte[]> arguments = ScriptCall.bytes(
                first ? call.script().source() : call.script().sha1(),
                call.keys().size());
        arguments.addAll(ScriptCall.bytes(call.keys().toArray()));
        arguments.addAll(call.arguments());
        return new Step(first ? Protocol.Command.EVAL : Protocol.Command.EVALSHA, arguments, call.keys());
    }

    void addTo(Pipeline pipeline) {
        pipeline.sendCommand(command, arguments.toArray(byte[][]::new));
    }
}
