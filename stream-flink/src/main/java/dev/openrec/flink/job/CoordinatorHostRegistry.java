package dev.openrec.flink.job;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Flink copies a job by serialization even within one process, so an embedded job finds its host here. */
public final class CoordinatorHostRegistry {
    private static final Map<String, CoordinatorHost> EMBEDDED = new ConcurrentHashMap<>();

    private CoordinatorHostRegistry() {}

    public static void register(String run, CoordinatorHost host) {
        EMBEDDED.put(run, host);
    }

    public static void forget(String run) {
        EMBEDDED.remove(run);
    }

    public static CoordinatorHost of(FlinkJobSpec spec) {
        return embedded(spec.runId()).orElseGet(() -> new ClusterCoordinatorHost(spec));
    }

    static Optional<CoordinatorHost> embedded(String run) {
        return Optional.ofNullable(EMBEDDED.get(run));
    }
}
