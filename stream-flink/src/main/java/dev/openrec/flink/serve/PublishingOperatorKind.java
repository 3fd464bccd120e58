package dev.openrec.flink.serve;

import dev.openrec.flink.job.FlinkJobSpec;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The operators that publish. Each has its name as its uid, and for its lanes in Redis. */
public enum PublishingOperatorKind {
    ENTITIES,
    PROFILES,
    SCENES,
    ROWS;

    /** Those that a job has. */
    public static List<String> namesIn(FlinkJobSpec spec) {
        return Stream.of(values())
                .filter(group -> group != ROWS || spec.request().hbase() != null)
                .map(PublishingOperatorKind::toString)
                .toList();
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
