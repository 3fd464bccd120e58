package dev.openrec.core.serving;

import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.DislikeParser;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.MutationVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The Redis keys that OpenRec's other services read. The braces are literal. */
public final class RedisKeys {
    /** Patterns for SCAN. */
    public static final String ANY_SNAPSHOT = "feature:*";

    public static final String ANY_USER_SNAPSHOT = "feature:user:*";

    /** The table of similar items that rec-server's default graph reads. */
    public static final String DEFAULT_I2I_TABLE = "item-cf-i2i";

    /** What the keys that are not a table's begin with, before their first colon. */
    public static final List<String> RESERVED_PREFIXES =
            List.of("user", "item", "new", "event", "feature", "mutation", "hot", "openrec");

    private static final String VERSION_OF = "mutation:";

    private RedisKeys() {}

    public static String profile(EntityType type, String id) {
        return type + ":{" + id + "}";
    }

    /** Holds the {@link #versionText} of a user's or item's winning mutation. */
    public static String profileVersion(EntityType type, String id) {
        return VERSION_OF + profile(type, id);
    }

    public static String versionText(MutationVersion version) {
        return version.occurredAt() + (version.deleted() ? ":1" : ":0");
    }

    public static String snapshot(Entity entity) {
        return "feature:" + entity.kind() + ":{" + entity.id() + "}";
    }

    /** Whose snapshot this is, if it is one's key. */
    public static Optional<Entity> entityOf(String key) {
        return RedisKeyKind.of(key)
                .filter(RedisKeyKind.SNAPSHOTS::equals)
                .map(snapshot -> new Entity(
                        EntityKind.fromLabel(key.split(":", 3)[1]),
                        key.substring(key.indexOf('{') + 1, key.length() - 1)));
    }

    public static String newItems(String scene) {
        return "new:{" + scene + "}";
    }

    public static String neighbours(String table, String item, String scene) {
        return table + ":{" + item + "}:" + scene;
    }

    public static String hotItems(String scene) {
        return "hot:{" + scene + "}";
    }

    public static String recommendations(String userId, String scene) {
        return "openrec:recs:{" + userId + "}:" + scene;
    }

    /** Lists the keys of a user's {@link #recommendations}. */
    public static String recommendationKeys(String userId) {
        return "openrec:rec-keys:{" + userId + "}";
    }

    /** A missing scene or action is spelled {@code null}, as readers expect. */
    static String events(String userId, @Nullable String scene, @Nullable String action) {
        return "event:{" + userId + "}:" + scene + ":"
                + (DislikeParser.isDislike(action) ? DislikeParser.ACTION : action);
    }

    /** An event set's key, taken apart. */
    public record EventSet(
            String userId, @Nullable String scene, @Nullable String action) {}

    /** Where a key can be read in several ways, each of them gives the key again. */
    public static EventSet eventSet(String key) {
        EventSetKey set = EventSetKey.of(key);
        String rest = set.rest();
        int colon = rest.lastIndexOf(':');
        return new EventSet(set.userId(), unlessNull(rest.substring(0, colon)), unlessNull(rest.substring(colon + 1)));
    }

    /** An event set's key, cut after the first user that it could be of. One key always gives the same parts. */
    public record EventSetKey(String userId, String rest) {
        public static EventSetKey of(String key) {
            int end = key.indexOf("}:");
            return new EventSetKey(key.substring(key.indexOf('{') + 1, end), key.substring(end + 2));
        }

        /** Whether this user's keys are cut before the end of its id. */
        public static boolean isAmbiguous(String userId) {
            return userId.contains("}:");
        }

        /** The user that this one's keys are cut after. */
        public static String ownerFor(String userId) {
            return isAmbiguous(userId) ? userId.substring(0, userId.indexOf("}:")) : userId;
        }

        /** Whether the key could be another user's too. */
        public static boolean isShared(String key) {
            return key.indexOf('}') != key.lastIndexOf('}') && key.indexOf("}:") != key.lastIndexOf("}:");
        }

        public String key() {
            return "event:{" + userId + "}:" + rest;
        }
    }

    private static @Nullable String unlessNull(String part) {
        return part.equals("null") ? null : part;
    }

    /** The users whose event set this could be. There are several only if an id or a scene holds a brace and a colon. */
    private static List<String> usersOf(String eventSet) {
        List<String> users = new ArrayList<>();
        for (int end = eventSet.indexOf("}:");
                end >= 0 && eventSet.indexOf(':', end + 2) >= 0;
                end = eventSet.indexOf("}:", end + 1)) {
            users.add(eventSet.substring(eventSet.indexOf('{') + 1, end));
        }
        return users;
    }

    /** The keys that show how lately a job has written this one. Each member of a {@code new:} set has its own. */
    public static List<String> guardsOf(RedisKeyKind kind, String key) {
        return switch (kind) {
            case ITEMS, USERS -> List.of(VERSION_OF + key);
            case SNAPSHOTS -> List.of(key);
            case EVENT_SETS ->
                usersOf(key).stream()
                        .map(user -> snapshot(new Entity(EntityKind.USER, user)))
                        .toList();
            case NEW_ITEMS -> List.of();
        };
    }
}
