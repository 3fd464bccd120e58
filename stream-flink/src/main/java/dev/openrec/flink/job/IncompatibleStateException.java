package dev.openrec.flink.job;

import dev.openrec.core.OpenrecException;

/** The job cannot go on from the state that it has. */
public final class IncompatibleStateException extends OpenrecException {

    private final String reason;

    /** For a state whose records have another layout. */
    public IncompatibleStateException() {
        this("was kept for another catalog, another hbase.enabled or another version of openrec");
    }

    /** {@code why} completes the sentence "The state ...". */
    public IncompatibleStateException(String why) {
        super("The job's state " + why + ". Start it without a checkpoint or savepoint: history has everything.");
        this.reason = why;
    }

    public String reason() {
        return reason;
    }
}
