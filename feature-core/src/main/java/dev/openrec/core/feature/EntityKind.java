package dev.openrec.core.feature;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Event;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A kind of entity that has features: user, item, session, or one that a {@link CustomEntity} defines. The built-in kinds
 * sort first.
 *
 * @param name the name in snapshots and keys
 */
public record EntityKind(@JsonValue String name) implements Serializable, Comparable<EntityKind> {
    public static final EntityKind USER = new EntityKind("user");
    public static final EntityKind ITEM = new EntityKind("item");
    public static final EntityKind SESSION = new EntityKind("session");
    public static final List<EntityKind> BUILT_IN = List.of(USER, ITEM, SESSION);

    /** The regular expression for the name of a kind. */
    public static final String NAME_PATTERN = "[a-z][a-z0-9_]{0,63}";

    /** The {@link #tag} of every custom kind. */
    static final int CUSTOM_TAG = 3;

    public static EntityKind readFrom(ByteReader in) {
        int tag = in.tag();
        return tag == CUSTOM_TAG ? new EntityKind(in.text()) : BUILT_IN.get(tag);
    }

    /** Writes the kind as part of a key. Stored state depends on these bytes. */
    public ByteWriter writeTo(ByteWriter out) {
        return isBuiltIn() ? out.tag(tag()) : out.tag(CUSTOM_TAG).text(name);
    }

    /** Returns the type of the messages that hold this kind's profiles. Only users and items have profiles. */
    public Optional<EntityType> profileType() {
        return EntityType.fromLabel(name).filter(type -> type != EntityType.EVENT);
    }

    public boolean isBuiltIn() {
        return tag() != CUSTOM_TAG;
    }

    /** Returns the id of the entity of this kind that the event names, or null if it names none. */
    public @Nullable String idIn(Event event) {
        return switch (name) {
            case "user" -> event.userId();
            case "item" -> event.itemId();
            case "session" -> event.sessionId();
            default -> customIdIn(event);
        };
    }

    @Override
    public int compareTo(EntityKind other) {
        return tag() != other.tag() ? Integer.compare(tag(), other.tag()) : name.compareTo(other.name);
    }

    @Override
    public String toString() {
        return name;
    }

    int tag() {
        return switch (name) {
            case "user" -> 0;
            case "item" -> 1;
            case "session" -> 2;
            default -> CUSTOM_TAG;
        };
    }

    private @Nullable String customIdIn(Event event) {
        for (Map.Entry<String, String> entity : event.custom().entityIds()) {
            if (entity.getKey().equals(name)) {
                return entity.getValue();
            }
        }
        return null;
    }
}
