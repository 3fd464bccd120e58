package dev.openrec.flink.job;

import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.serving.RedisKeys;

/**
 * Encodes the keys by which Flink partitions records and state: one digit for the type or kind, followed by the id.
 * Savepoints hold these keys.
 */
public final class FlinkRecordKeys {

    private FlinkRecordKeys() {}

    public static String of(EntityType type, String id) {
        return EntityType.ALL.indexOf(type) + id;
    }

    /** Users whose ids could give the same event set key in Redis get one Flink key, and so share their state. */
    public static String of(EntityRef entity) {
        return entity.kind().equals(EntityKind.USER)
                ? new EntityRef(EntityKind.USER, RedisKeys.EventSetKey.ownerFor(entity.id())).toPartitionKey()
                : entity.toPartitionKey();
    }

    public static EntityType typeIn(String key) {
        return EntityType.ALL.get(key.charAt(0) - '0');
    }

    public static EntityKind kindIn(String key) {
        return EntityRef.fromPartitionKey(key).kind();
    }

    /** Takes the key of a message or a row, and not that of an entity. */
    public static String idIn(String key) {
        return key.substring(1);
    }
}
