package dev.openrec.flink.job;

import dev.openrec.stream.archive.FolderArchive;
import dev.openrec.stream.run.Context;
import dev.openrec.stream.run.Outages;

/** The process that coordinates the job: openrec's own, or a cluster's job manager. */
public interface Host {
    Context context();

    FolderArchive archive();

    Outages outages();

    /** Where the state is, for people. */
    String stateName();

    boolean isStopAsked();

    /** Where that cannot be done, the next periodic one serves. */
    void askForCheckpoint();

    /**
     * All that was read is committed, and no more will be. Returns whether the host ends the job; if not, its sources
     * must.
     */
    boolean finish(boolean published);

    /** The coordinator has ended. Another may follow it. */
    void release();
}
