package dev.openrec.stream;

import dev.openrec.stream.folder.LeasedDataFolder;
import dev.openrec.stream.runtime.LocalStateFolder;
import dev.openrec.stream.runtime.StopSignal;
import dev.openrec.stream.runtime.StreamContext;
import java.io.IOException;

/** Runs the stream in this process. Each engine supplies its own state and I/O. */
public interface StreamEngine {
    /**
     * Runs until it is stopped or, if the request says so, has caught up. Returns whether everything that was read has
     * been published. The engine must take the lease of {@code folder} itself.
     */
    boolean run(
            StreamJobConfig request,
            StreamContext context,
            LocalStateFolder state,
            LeasedDataFolder folder,
            StopSignal stop)
            throws IOException;
}
