package dev.openrec.core.store;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.EntityType;

/** Converts a dirty key to bytes and back. The same bytes are the state key of the value's own record. */
public final class DirtyKeyCodec {

    private DirtyKeyCodec() {}

    public static StateKeyPrefix prefixOf(DirtyKey dirtyKey) {
        if (dirtyKey instanceof DirtyKey.OfEntity) {
            return StateKeyPrefix.ENTITIES;
        } else if (dirtyKey instanceof DirtyKey.OfMember) {
            return StateKeyPrefix.MEMBERS;
        } else if (dirtyKey instanceof DirtyKey.OfProfile of) {
            return of.type() == EntityType.ITEM ? StateKeyPrefix.ITEMS : StateKeyPrefix.USERS;
        }
        return dirtyKey instanceof DirtyKey.OfRow ? StateKeyPrefix.ROWS : StateKeyPrefix.SCENES;
    }

    public static byte[] encode(DirtyKey dirtyKey) {
        ByteWriter key = prefixOf(dirtyKey).key();
        if (dirtyKey instanceof DirtyKey.OfEntity of) {
            of.entity().writeTo(key);
        } else if (dirtyKey instanceof DirtyKey.OfMember of) {
            key.text(of.userId()).text(of.setKey()).text(of.member());
        } else if (dirtyKey instanceof DirtyKey.OfProfile of) {
            key.text(of.id());
        } else if (dirtyKey instanceof DirtyKey.OfRow of) {
            key.tag(EntityType.ALL.indexOf(of.type())).text(of.rowKey());
        } else {
            key.text(((DirtyKey.OfScene) dirtyKey).scene());
        }
        return key.toBytes();
    }

    /** The dirty key for a state record whose value Redis serves. */
    public static DirtyKey ofServedRecord(byte[] key, byte[] record) {
        return key[0] == StateKeyPrefix.USER_ITEMS.tag
                ? new DirtyKey.OfUserItem(key, record)
                : decode(new ByteReader(key));
    }

    public static DirtyKey decode(ByteReader key) {
        StateKeyPrefix prefix = StateKeyPrefix.ofTag(key.tag());
        return switch (prefix) {
            case ITEMS -> new DirtyKey.OfProfile(EntityType.ITEM, key.text());
            case SCENES -> new DirtyKey.OfScene(key.text());
            case USERS -> new DirtyKey.OfProfile(EntityType.USER, key.text());
            case ENTITIES -> new DirtyKey.OfEntity(EntityRef.readFrom(key));
            case MEMBERS -> new DirtyKey.OfMember(key.text(), key.text(), key.text());
            case ROWS -> new DirtyKey.OfRow(EntityType.ALL.get(key.tag()), key.text());
            default -> throw new IllegalArgumentException(prefix + " holds no dirty keys");
        };
    }
}
