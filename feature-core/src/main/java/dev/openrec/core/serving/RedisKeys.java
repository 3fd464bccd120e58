package dev.openrec.core.serving;

import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.DislikeParser;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.MutationVersion;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Builds and parses the Redis keys that OpenRec's services read. The braces around ids are part of the keys. */
public final class RedisKeys {
    /** Patterns for SCAN. */
    public static final String ANY_SNAPSHOT = "feature:*";

    public static final String ANY_CUSTOM_ENTITY_SNAPSHOT = "openrec:feature:*";

    public static final String ANY_USER_SNAPSHOT = "feature:user:*";
    public static final String ANY_EVENT_SET = "event:{*}:*:*";

    /**
     * A hash of {@link dev.openrec.core.compact.PublishedDefinitions}, each under the {@link #definitionsField} of its id. Its
     * field {@link #CURRENT_DEFINITIONS} names the one that was published last.
     */
    public static final String DEFINITIONS = "openrec:definitions";

    public static final String CURRENT_DEFINITIONS = "current";

    /** The key prefixes that are already in use, and therefore cannot name a table of similar items. */
    public static final List<String> RESERVED_PREFIXES =
            List.of("user", "item", "new", "event", "feature", "mutation", "hot", "openrec");

    private static final String VERSION_OF = "mutation:";
    private static final Pattern COMPACT_SNAPSHOT =
            Pattern.compile("openrec:compact:(" + EntityKind.NAME_PATTERN + "):\\{(.*)}", Pattern.DOTALL);

    private RedisKeys() {}

    public static String profile(EntityType type, String id) {
        return type + ":{" + id + "}";
    }

    /** Returns the key that holds the {@link #versionText} of a user's or item's winning mutation. */
    public static String profileVersion(EntityType type, String id) {
        return VERSION_OF + profile(type, id);
    }

    public static String versionText(MutationVersion version) {
        return version.occurredAt() + (version.deleted() ? ":1" : ":0");
    }

    /** A custom entity's key is among openrec's own, since OpenRec's services know no such kind. */
    public static String snapshot(EntityRef entity) {
        return (entity.kind().isBuiltIn() ? "feature:" : "openrec:feature:") + entity.kind() + ":{" + entity.id() + "}";
    }

    /** Returns the key of the {@link dev.openrec.core.compact.CompactSnapshot} that is written with the entity's snapshot. */
    public static String compactSnapshot(EntityRef entity) {
        return "openrec:compact:" + entity.kind() + ":{" + entity.id() + "}";
    }

    public static String definitionsField(long definitionsId) {
        return HexFormat.of().toHexDigits(definitionsId);
    }

    /** Returns the entity whose snapshot the key holds, or empty if the key is not a snapshot key. */
    public static Optional<EntityRef> entityOf(String key) {
        return RedisKeyKind.of(key)
                .filter(RedisKeyKind.SNAPSHOTS::equals)
                .map(snapshot -> new EntityRef(
                        new EntityKind(key.split(":", 4)[key.startsWith("feature:") ? 1 : 2]),
                        key.substring(key.indexOf('{') + 1, key.length() - 1)));
    }

    /** Works as {@link #entityOf}, and also takes the key of a compact snapshot. */
    public static Optional<EntityRef> entityOfEitherSnapshot(String key) {
        Matcher compact = COMPACT_SNAPSHOT.matcher(key);
        return compact.matches()
                ? Optional.of(new EntityRef(new EntityKind(compact.group(1)), compact.group(2)))
                : entityOf(key);
    }

    /**
     * Returns the id of the entity, profile or scene that a served key belongs to. A user's snapshot has the {@linkplain
     * EventSetKey#ownerFor owner} of the user's event sets. For any other key, the result is meaningless.
     */
    public static String ownerOf(String key) {
        int start = key.indexOf('{') + 1;
        int separator = key.startsWith("event:") || key.startsWith("feature:user:") ? key.indexOf("}:", start) : -1;
        return key.substring(start, separator >= 0 ? separator : Math.max(start, key.length() - 1));
    }

    public static String newItems(String scene) {
        return "new:{" + scene + "}";
    }

    /** A missing scene or action is spelled {@code null}, as readers expect. */
    static String events(String userId, @Nullable String scene, @Nullable String action) {
        return "event:{" + userId + "}:" + scene + ":"
                + (DislikeParser.isDislike(action) ? DislikeParser.ACTION : action);
    }

    public static boolean isDislikeSet(String eventSetKey) {
        return eventSetKey.endsWith(":" + DislikeParser.ACTION);
    }

    /** The user, scene and action in an event set's key. */
    public record EventSet(
            String userId, @Nullable String scene, @Nullable String action) {}

    /** Parses an event set's key. If the key is ambiguous, the result is one of the readings that produce that key. */
    public static EventSet eventSet(String key) {
        EventSetKey set = EventSetKey.of(key);
        String rest = set.rest();
        int colon = rest.lastIndexOf(':');
        return new EventSet(set.userId(), unlessNull(rest.substring(0, colon)), unlessNull(rest.substring(colon + 1)));
    }

    /**
     * An event set's key, split at the first closing brace and colon into a user id and the rest. A user id may itself
     * contain that separator, but the split is deterministic, so one key always has one owner.
     */
    public record EventSetKey(String userId, String rest) {
        public static EventSetKey of(String key) {
            int end = key.indexOf("}:");
            return new EventSetKey(key.substring(key.indexOf('{') + 1, end), key.substring(end + 2));
        }

        /** Whether the user id contains the separator, so that the user's keys are split in the middle of the id. */
        public static boolean isAmbiguous(String userId) {
            return userId.contains("}:");
        }

        /** Returns the user id that splitting this user's keys gives. */
        public static String ownerFor(String userId) {
            return isAmbiguous(userId) ? userId.substring(0, userId.indexOf("}:")) : userId;
        }

        /** Whether the key contains the separator more than once, so that several users could share it. */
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

    /** Returns every user who could own this event set. There are several only if the key is ambiguous. */
    public static List<String> usersOf(String eventSet) {
        List<String> users = new ArrayList<>();
        for (int end = eventSet.indexOf("}:");
                end >= 0 && eventSet.indexOf(':', end + 2) >= 0;
                end = eventSet.indexOf("}:", end + 1)) {
            users.add(eventSet.substring(eventSet.indexOf('{') + 1, end));
        }
        return users;
    }

    /**
     * Returns the keys whose version or revision shows how recently {@code key} was written. A {@code new:} set has
     * none, because each member is guarded by its own item's version.
     */
    public static List<String> guardsOf(RedisKeyKind kind, String key) {
        return switch (kind) {
            case ITEMS, USERS -> List.of(VERSION_OF + key);
            case SNAPSHOTS -> List.of(key);
            case EVENT_SETS ->
                usersOf(key).stream()
                        .map(user -> snapshot(new EntityRef(EntityKind.USER, user)))
                        .toList();
            case NEW_ITEMS -> List.of();
        };
    }
}
