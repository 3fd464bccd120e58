package dev.openrec.backfill.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.message.Arrival;
import dev.openrec.core.message.Dislikes;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Rejection;
import dev.openrec.core.serving.KeyKind;
import dev.openrec.core.serving.Keys;
import dev.openrec.stores.redis.RedisReader;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Turns what was written straight to Redis into messages, so that history can have it. A user or item occurs at 0, and
 * so loses to any other mutation. A set's member becomes one event, at its score.
 */
final class ExtraMessages {
    private ExtraMessages() {}

    /** Snapshots and {@code new:} sets follow from the rest. */
    static void saveKeys(KeyKind kind, List<String> keys, Desk desk) {
        if (desk.savesExtra() && kind == KeyKind.EVENT_SETS) {
            List<RedisReader.Members> sets = desk.reader.sets(keys);
            IntStream.range(0, keys.size())
                    .forEach(i -> saveMembers(keys.get(i), sets.get(i).scores(), desk));
        } else if (desk.savesExtra() && (kind == KeyKind.USERS || kind == KeyKind.ITEMS)) {
            EntityType type = kind == KeyKind.USERS ? EntityType.USER : EntityType.ITEM;
            desk.reader.values(keys).forEach(json -> desk.saveExtra(valid(json.bytes(), type)));
        }
    }

    static void saveMembers(String key, Map<String, Double> scores, Desk desk) {
        if (desk.savesExtra()) {
            scores.forEach((member, score) -> desk.saveExtra(event(key, member, score.longValue())));
        }
    }

    /** A dislike's members do not name the event's item. */
    private static Optional<byte[]> event(String key, String member, long time) {
        Keys.EventSet set = Keys.eventSet(key);
        if (Dislikes.isDislike(set.action())) {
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
            return Optional.of(Arrival.read(entity, type, 0, 0, Instant.EPOCH).line());
        } catch (Rejection invalid) {
            return Optional.empty();
        }
    }
}
