package dev.openrec.flink.job;

import dev.openrec.core.OpenrecException;

/** The job cannot go on from the state that it has. */
public final class UnfitState extends OpenrecException {
    public static final String CAUSE =
            "was kept for another catalog, another hbase.enabled or another version of openrec";

    public UnfitState() {
        super("The job's state " + CAUSE + ". Start it without a checkpoint or savepoint: history has everything.");
    }
}
