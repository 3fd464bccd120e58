package dev.openrec.flink.job;

import dev.openrec.core.ProgressListener;
import dev.openrec.history.log.HistoryFile;
import java.io.Serializable;
import java.util.List;
import java.util.function.Consumer;

/** Creates, in the job manager's process, a listener for the history files that the job writes. */
public interface HistoryFileListenerFactory extends Serializable {
    HistoryFileListenerFactory NONE = progress -> files -> {};

    /** Receives each checkpoint's new files, and must not block. */
    interface Listener extends Consumer<List<HistoryFile>> {
        default void close() {}
    }

    Listener create(ProgressListener progress);
}
