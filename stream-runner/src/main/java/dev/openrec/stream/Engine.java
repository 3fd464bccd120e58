package dev.openrec.stream;

import dev.openrec.stream.archive.FolderArchive;
import dev.openrec.stream.run.Context;
import dev.openrec.stream.run.Supervisor;
import dev.openrec.stream.state.StateFolder;
import java.io.IOException;

/** What does a stream's work, in this process. */
public interface Engine {
    /**
     * Returns once it is told to stop or has caught up, as the request says, and tells whether all that was read has been
     * published. The archive has yet to take the lease.
     */
    boolean run(StreamRequest request, Context context, StateFolder state, FolderArchive archive, Supervisor.Stop stop)
            throws IOException;
}
