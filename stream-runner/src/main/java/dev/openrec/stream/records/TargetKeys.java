package dev.openrec.stream.records;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.EntityType;
import java.util.List;

/** Where a target's own state is filed, and what it is known by in the backlog. */
public final class TargetKeys {
    private static final List<EntityKind> KINDS = List.of(EntityKind.values());

    private TargetKeys() {}

    public static Space spaceOf(Target target) {
        if (target instanceof Target.OfEntity) {
            return Space.ENTITIES;
        } else if (target instanceof Target.OfMember) {
            return Space.MEMBERS;
        } else if (target instanceof Target.OfProfile of) {
            return of.type() == EntityType.ITEM ? Space.ITEMS : Space.USERS;
        }
        return target instanceof Target.OfRow ? Space.ROWS : Space.SCENES;
    }

    public static byte[] of(Target target) {
        ByteWriter key = spaceOf(target).key();
        if (target instanceof Target.OfEntity of) {
            key.tag(KINDS.indexOf(of.entity().kind())).text(of.entity().id());
        } else if (target instanceof Target.OfMember of) {
            key.text(of.userId()).text(of.setKey()).text(of.member());
        } else if (target instanceof Target.OfProfile of) {
            key.text(of.id());
        } else if (target instanceof Target.OfRow of) {
            key.tag(EntityType.ALL.indexOf(of.type())).text(of.rowKey());
        } else {
            key.text(((Target.OfScene) target).scene());
        }
        return key.toBytes();
    }

    /** What a record stands for, if it is one of those that Redis serves. */
    public static Target served(byte[] key, byte[] record) {
        return key[0] == Space.PAIRS.tag ? new Target.OfPair(key, record) : read(new ByteReader(key));
    }

    public static Target read(ByteReader key) {
        Space space = Space.tagged(key.tag());
        return switch (space) {
            case ITEMS -> new Target.OfProfile(EntityType.ITEM, key.text());
            case SCENES -> new Target.OfScene(key.text());
            case USERS -> new Target.OfProfile(EntityType.USER, key.text());
            case ENTITIES -> new Target.OfEntity(new Entity(KINDS.get(key.tag()), key.text()));
            case MEMBERS -> new Target.OfMember(key.text(), key.text(), key.text());
            case ROWS -> new Target.OfRow(EntityType.ALL.get(key.tag()), key.text());
            default -> throw new IllegalArgumentException(space + " holds no targets");
        };
    }
}
