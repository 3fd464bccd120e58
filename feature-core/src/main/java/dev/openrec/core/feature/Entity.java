package dev.openrec.core.feature;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.message.Event;
import java.util.ArrayList;
import java.util.List;

/** One user, item or session. */
public record Entity(EntityKind kind, String id) {
    private static final List<EntityKind> KINDS = List.of(EntityKind.values());

    public static Entity readFrom(ByteReader in) {
        return new Entity(KINDS.get(in.tag()), in.text());
    }

    /** Writes the entity as part of a key. The stream's stored state depends on these bytes. */
    public ByteWriter writeTo(ByteWriter out) {
        return out.tag(KINDS.indexOf(kind)).text(id);
    }

    public static List<Entity> namedBy(Event event) {
        List<Entity> entities = new ArrayList<>(3);
        for (EntityKind kind : KINDS) {
            String id = kind.idIn(event);
            if (id != null) {
                entities.add(new Entity(kind, id));
            }
        }
        return entities;
    }
}
