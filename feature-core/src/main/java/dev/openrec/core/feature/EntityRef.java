package dev.openrec.core.feature;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.message.Event;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** One user, item or session. */
public record EntityRef(EntityKind kind, String id) implements Serializable {
    private static final List<EntityKind> KINDS = List.of(EntityKind.values());

    public static EntityRef readFrom(ByteReader in) {
        return new EntityRef(KINDS.get(in.tag()), in.text());
    }

    /** Writes the entity as part of a key. The stream's stored state depends on these bytes. */
    public ByteWriter writeTo(ByteWriter out) {
        return out.tag(KINDS.indexOf(kind)).text(id);
    }

    public static List<EntityRef> namedBy(Event event) {
        List<EntityRef> entities = new ArrayList<>(3);
        for (EntityKind kind : KINDS) {
            String id = kind.idIn(event);
            if (id != null) {
                entities.add(new EntityRef(kind, id));
            }
        }
        return entities;
    }
}
