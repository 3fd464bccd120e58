package dev.openrec.backfill.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.message.DislikeParser;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.KafkaMessageDecoder;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.serving.redis.RedisReader;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Turns what was written straight to Redis into messages, so that history can have it. A user or item occurs at 0, and
 * so loses to any other mutation. A set's member becomes one event, at its score.
 */
final class ExtraKeyExporter {
    private ExtraKeyExporter() {}

    /** Snapshots and {@code new:} sets follow from the rest. */
    static void saveKeys(RedisKeyKind kind, List<String> keys, AuditTaskContext context) {
        if (context.savesExtra() && kind == RedisKeyKind.EVENT_SETS) {
            List<RedisReader.SortedSetValue> sets = context.reader.readSortedSets(keys);
            IntStream.range(0, keys.size())
                    .forEach(i -> saveMembers(keys.get(i), sets.get(i).scores(), context));
        } else if (context.savesExtra() && (kind == RedisKeyKind.USERS || kind == RedisKeyKind.ITEMS)) {
            EntityType type = kind == RedisKeyKind.USERS ? EntityType.USER : EntityType.ITEM;
            context.reader.readStrings(keys).forEach(json -> context.saveExtra(valid(json.bytes(), type)));
        }
    }

    static void saveMembers(String key, Map<String, Double> scores, AuditTaskContext context) {
        if (context.savesExtra()) {
            scores.forEach((member, score) -> context.saveExtra(event(key, member, score.longValue())));
        }
    }

    /** A dislike's members do not name the event's item. */
    private static Optional<byte[]> event(String key, String member, long time) {
        RedisKeys.EventSet set = RedisKeys.eventSet(key);
        if (DislikeParser.isDislike(set.action())) {
            return Optional.empty();
        }
        ObjectNode data = JsonNodeFactory.instance
                .objectNode()
                .put("userId", set.userId())
                // The loader quotes its members, and rec-server strips the quotes like this.
                .put("itemId", member.replaceAll("^\"|\"$", ""))
                .put("scene", set.scene())
                .put("type", set.action())
                .put("time", Long.toString(time));
        return valid(data.toString().getBytes(UTF_8), EntityType.EVENT);
    }

    private static Optional<byte[]> valid(byte[] entity, EntityType type) {
        try {
            return Optional.of(KafkaMessageDecoder.decode(entity, type, 0, 0, Instant.EPOCH)
                    .line());
        } catch (RejectionException invalid) {
            return Optional.empty();
        }
    }
}
