package dev.openrec.serving.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.serving.RedisWrite;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import redis.clients.jedis.Protocol;

/** Gathers a batch's changes to event sets into one command for each set and kind of change. */
final class MemberSteps {
    private final Map<String, RedisCommand> added = new LinkedHashMap<>();
    private final Map<String, RedisCommand> removed = new LinkedHashMap<>();

    /** No two in a batch may give one member different scores. */
    void add(RedisWrite.OfMember write) {
        Long score = write.score();
        RedisCommand command = (score == null ? removed : added)
                .computeIfAbsent(
                        write.key(),
                        key -> RedisCommand.of(score == null ? Protocol.Command.ZREM : Protocol.Command.ZADD, key));
        if (score != null) {
            command.arguments().add(Protocol.toByteArray(score));
        }
        command.arguments().add(write.member().getBytes(UTF_8));
    }

    List<RedisCommand> steps() {
        return Stream.concat(added.values().stream(), removed.values().stream()).toList();
    }
}
