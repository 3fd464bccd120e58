package dev.openrec.flink.job;

import dev.openrec.stream.folder.LeasedDataFolder;
import dev.openrec.stream.recovery.OutageTracker;
import dev.openrec.stream.runtime.StreamContext;

/** The process that coordinates the job: openrec's own, or a cluster's job manager. */
public interface CoordinatorHost {
    StreamContext context();

    LeasedDataFolder folder();

    OutageTracker outages();

    /** Where the state is, for people. */
    String stateName();

    boolean isStopRequested();

    /** Where that cannot be done, the next periodic one serves. */
    void requestCheckpoint();

    /**
     * All that was read is committed, and no more will be. Returns whether the host ends the job; if not, its sources
     * must.
     */
    boolean finish(boolean published);

    /** The coordinator has ended. Another may follow it. */
    void release();
}
