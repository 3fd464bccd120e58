package dev.openrec.flink.job;

import dev.openrec.stream.flush.FlushPriority;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** The only element type that passes between operators. The body is bytes, so Flink's own serializers suffice. */
public record FlinkKeyedRecord(String key, FlushPriority priority, byte[] body) {
    public static final TypeInformation<FlinkKeyedRecord> TYPE =
            org.apache.flink.api.common.typeinfo.Types.POJO(FlinkKeyedRecord.class);
}
