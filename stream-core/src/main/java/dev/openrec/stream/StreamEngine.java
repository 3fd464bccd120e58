package dev.openrec.stream;

import dev.openrec.stream.folder.LeasedDataFolder;
import dev.openrec.stream.runtime.LocalStateFolder;
import dev.openrec.stream.runtime.StopSignal;
import dev.openrec.stream.runtime.StreamContext;
import java.io.IOException;

/** What does a stream's work, in this process. */
public interface StreamEngine {
    /**
     * Returns once it is told to stop or has caught up, as the request says, and tells whether all that was read has been
     * published. The archive has yet to take the lease.
     */
    boolean run(
            StreamRequest request,
            StreamContext context,
            LocalStateFolder state,
            LeasedDataFolder archive,
            StopSignal stop)
            throws IOException;
}
