package dev.openrec.flink.job;

import dev.openrec.core.OpenrecException;
import dev.openrec.stream.runtime.RestartRequiredException;

/** The job cannot continue from the checkpoint or savepoint that it was restored from. */
public final class IncompatibleStateException extends OpenrecException {

    private final String reason;

    /** Creates the exception for a state with another {@link FlinkJobSpec#layout}. */
    public IncompatibleStateException() {
        this("was kept for another catalog, another hbase.enabled or another version of openrec");
    }

    /** {@code reason} completes the sentence "The state ...". */
    public IncompatibleStateException(String reason) {
        super("The job's state " + reason + ". Start it without a checkpoint or savepoint: history has everything.");
        this.reason = reason;
    }

    /** Returns the exception that ends the attempt once the state has been discarded. */
    public RestartRequiredException asRestart() {
        return new RestartRequiredException("The state " + reason + ", so it is made again from history.");
    }
}
