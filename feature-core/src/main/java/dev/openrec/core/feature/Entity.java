package dev.openrec.core.feature;

import dev.openrec.core.message.Event;
import java.util.ArrayList;
import java.util.List;

/** One user, item or session. */
public record Entity(EntityKind kind, String id) {
    public static List<Entity> namedBy(Event event) {
        List<Entity> entities = new ArrayList<>(3);
        for (EntityKind kind : EntityKind.values()) {
            String id = kind.idIn(event);
            if (id != null) {
                entities.add(new Entity(kind, id));
            }
        }
        return entities;
    }
}
