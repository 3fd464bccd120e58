package dev.openrec.stores.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.serving.Write;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import redis.clients.jedis.Protocol;

/** Gathers a batch's changes to event sets into one command for each set and kind of change. */
final class MemberSteps {
    private final Map<String, Step> added = new LinkedHashMap<>();
    private final Map<String, Step> removed = new LinkedHashMap<>();

    /** No two in a batch may give one member different scores. */
    void add(Write.OfMember write) {
        Long score = write.score();
        Step step = (score == null ? removed : added)
                .computeIfAbsent(
                        write.key(),
                        key -> Step.of(score == null ? Protocol.Command.ZREM : Protocol.Command.ZADD, key));
        if (score != null) {
            step.arguments().add(Protocol.toByteArray(score));
        }
        step.arguments().add(write.member().getBytes(UTF_8));
    }

    List<Step> steps() {
        return Stream.concat(added.values().stream(), removed.values().stream()).toList();
    }
}
