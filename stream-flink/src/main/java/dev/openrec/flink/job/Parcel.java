package dev.openrec.flink.job;

import org.apache.flink.api.common.typeinfo.TypeInformation;

/** All that passes between operators: bytes for a key. Flink's own serializers carry it. */
public record Parcel(String key, Urgency urgency, byte[] body) {
    public static final TypeInformation<Parcel> TYPE = org.apache.flink.api.common.typeinfo.Types.POJO(Parcel.class);
}
