package dev.openrec.rebuild.spark;

import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Encodes an entity as a shuffle key: one digit for its kind, then its id. The keys sort in the order in which a
 * generation stores snapshots.
 */
public final class EntityShuffleKey {
    private static final List<EntityKind> KINDS = Stream.of(EntityKind.values())
            .sorted(Comparator.comparing(EntityKind::toString))
            .toList();

    private EntityShuffleKey() {}

    public static String of(EntityRef entity) {
        return KINDS.indexOf(entity.kind()) + entity.id();
    }

    public static EntityRef entityOf(String key) {
        return new EntityRef(KINDS.get(key.charAt(0) - '0'), key.substring(1));
    }
}
