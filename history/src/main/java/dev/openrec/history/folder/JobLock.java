package dev.openrec.history.folder;

import java.io.Closeable;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** The right to do one kind of job in a data folder. */
interface JobLock extends Closeable {
    /** Fails if another process has taken the turn over. */
    void check() throws IOException;

    /** This process, for telling another one who is in its way. */
    static String thisProcess() {
        return "process " + ProcessHandle.current().pid() + " on " + thisHost() + ", since "
                + Instant.now().truncatedTo(ChronoUnit.SECONDS);
    }

    static String thisHost() {
        return ManagementFactory.getRuntimeMXBean().getName().replaceFirst(".*@", "");
    }
}
