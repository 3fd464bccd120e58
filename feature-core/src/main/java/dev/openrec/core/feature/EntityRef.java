package dev.openrec.core.feature;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.message.Event;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** One user, item, session or custom entity. */
public record EntityRef(EntityKind kind, String id) implements Serializable {

    public static EntityRef readFrom(ByteReader in) {
        return new EntityRef(EntityKind.readFrom(in), in.text());
    }

    /** Writes the entity as part of a key. The stream's stored state depends on these bytes. */
    public ByteWriter writeTo(ByteWriter out) {
        return kind.writeTo(out).text(id);
    }

    /** Returns the entity as a key of Spark or Flink: a digit for the kind, a custom kind's name, and the id. Savepoints hold these keys. */
    public String toPartitionKey() {
        return kind.isBuiltIn() ? kind.tag() + id : kind.tag() + kind.name() + ":" + id;
    }

    public static EntityRef fromPartitionKey(String key) {
        int tag = key.charAt(0) - '0';
        if (tag != EntityKind.CUSTOM_TAG) {
            return new EntityRef(EntityKind.BUILT_IN.get(tag), key.substring(1));
        }
        int colon = key.indexOf(':');
        return new EntityRef(new EntityKind(key.substring(1, colon)), key.substring(colon + 1));
    }

    public static List<EntityRef> namedBy(Event event) {
        List<EntityRef> entities = new ArrayList<>(3);
        for (EntityKind kind : EntityKind.BUILT_IN) {
            String id = kind.idIn(event);
            if (id != null) {
                entities.add(new EntityRef(kind, id));
            }
        }
        for (Map.Entry<String, String> custom : event.custom().entityIds()) {
            entities.add(new EntityRef(new EntityKind(custom.getKey()), custom.getValue()));
        }
        return entities;
    }
}
