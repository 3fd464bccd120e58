package dev.openrec.flink.serve;

import static dev.openrec.stream.metrics.StreamMetrics.Counter.HBASE_KEYS_TOO_LONG;
import static dev.openrec.stream.metrics.StreamMetrics.Counter.HBASE_ROWS;
import static dev.openrec.stream.metrics.StreamMetrics.Counter.SNAPSHOTS;

import dev.openrec.flink.job.FlinkJobSpec;
import dev.openrec.stream.metrics.StreamMetrics;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The operators that write to Redis or HBase. Each name is also the operator's uid, and part of its keys in Redis. */
public enum PublishingOperatorKind {
    ENTITIES,
    PROFILES,
    SCENES,
    ROWS;

    /** The counters that this operator reports as Flink metrics. */
    StreamMetrics.Counter[] counters() {
        return switch (this) {
            case ENTITIES -> new StreamMetrics.Counter[] {SNAPSHOTS};
            case ROWS -> new StreamMetrics.Counter[] {HBASE_ROWS, HBASE_KEYS_TOO_LONG};
            case PROFILES, SCENES -> new StreamMetrics.Counter[0];
        };
    }

    /** The names of the operators that the job has. */
    public static List<String> namesIn(FlinkJobSpec spec) {
        return Stream.of(values())
                .filter(kind -> kind != ROWS || spec.request().hbase() != null)
                .map(PublishingOperatorKind::toString)
                .toList();
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
