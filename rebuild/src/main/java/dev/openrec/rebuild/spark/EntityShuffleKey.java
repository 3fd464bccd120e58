package dev.openrec.rebuild.spark;

import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** An entity as the key of a shuffle: a digit for its kind, and then its id. Keys sort as a generation's files do. */
public final class EntityShuffleKey {
    private static final List<EntityKind> KINDS = Stream.of(EntityKind.values())
            .sorted(Comparator.comparing(EntityKind::toString))
            .toList();

    private EntityShuffleKey() {}

    public static String of(Entity entity) {
        return KINDS.indexOf(entity.kind()) + entity.id();
    }

    public static Entity entityOf(String key) {
        return new Entity(KINDS.get(key.charAt(0) - '0'), key.substring(1));
    }
}
