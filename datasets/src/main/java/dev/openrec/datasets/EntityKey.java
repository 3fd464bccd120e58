package dev.openrec.datasets;

import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import java.util.List;

/** An entity as the key of a shuffle. */
public final class EntityKey {
    private static final List<EntityKind> KINDS = List.of(EntityKind.values());

    private EntityKey() {}

    public static String of(Entity entity) {
        return KINDS.indexOf(entity.kind()) + entity.id();
    }

    public static Entity entityOf(String key) {
        return new Entity(KINDS.get(key.charAt(0) - '0'), key.substring(1));
    }
}
