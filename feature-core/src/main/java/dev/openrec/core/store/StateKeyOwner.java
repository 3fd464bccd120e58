package dev.openrec.core.store;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import java.util.Arrays;
import java.util.List;

/** Finds the entity that a record of an {@link EntityStateUpdater} belongs to, from the record's key. */
public final class StateKeyOwner {
    /** The prefixes of the records that a stream keeps for entities. A generation's state has further records. */
    public static final List<StateKeyPrefix> PREFIXES = List.of(
            StateKeyPrefix.CELLS, StateKeyPrefix.USER_ITEMS, StateKeyPrefix.ENTITIES, StateKeyPrefix.CELL_GROUPS);

    private StateKeyOwner() {}

    /** For a member of an event set, this is the user who owns the set. */
    public static EntityRef of(byte[] key) {
        ByteReader in = new ByteReader(key);
        StateKeyPrefix prefix = StateKeyPrefix.ofTag(in.tag());
        return switch (prefix) {
            case ENTITIES -> EntityRef.readFrom(in);
            case USER_ITEMS -> new EntityRef(EntityKind.USER, in.text());
            case CELL_GROUPS -> of(Arrays.copyOfRange(key, 1, key.length));
            case CELLS -> ofCellGroup(requireNonNull(in.sized()));
            default -> throw new IllegalArgumentException(prefix + " holds no entity's records");
        };
    }

    /**
     * The key of a set member's group has no prefix. It starts with the length of a {@link UserItemRecord}'s key, and
     * that length may look like a prefix, so the byte after it decides.
     */
    private static EntityRef ofCellGroup(byte[] group) {
        boolean isOfEntity = group[0] == StateKeyPrefix.ENTITIES.tag
                || (group[0] == StateKeyPrefix.CELL_GROUPS.tag && group[1] == StateKeyPrefix.ENTITIES.tag);
        return of(isOfEntity ? group : requireNonNull(new ByteReader(group).sized()));
    }
}
