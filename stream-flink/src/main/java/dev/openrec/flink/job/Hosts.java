package dev.openrec.flink.job;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Flink copies a job by serialization even within one process, so an embedded job finds its host here. */
public final class Hosts {
    private static final Map<String, Host> EMBEDDED = new ConcurrentHashMap<>();

    private Hosts() {}

    public static void register(String run, Host host) {
        EMBEDDED.put(run, host);
    }

    public static void forget(String run) {
        EMBEDDED.remove(run);
    }

    public static Host of(JobSpec spec) {
        return embedded(spec.run()).orElseGet(() -> new ClusterHost(spec));
    }

    static Optional<Host> embedded(String run) {
        return Optional.ofNullable(EMBEDDED.get(run));
    }
}
