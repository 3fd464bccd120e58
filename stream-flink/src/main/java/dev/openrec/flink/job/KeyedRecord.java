package dev.openrec.flink.job;

import dev.openrec.stream.flush.FlushPriority;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** All that passes between operators: bytes for a key. Flink's own serializers carry it. */
public record KeyedRecord(String key, FlushPriority priority, byte[] body) {
    public static final TypeInformation<KeyedRecord> TYPE =
            org.apache.flink.api.common.typeinfo.Types.POJO(KeyedRecord.class);
}
