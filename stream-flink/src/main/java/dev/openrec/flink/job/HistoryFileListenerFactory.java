package dev.openrec.flink.job;

import dev.openrec.core.ProgressListener;
import dev.openrec.history.log.HistoryFile;
import java.io.Serializable;
import java.util.List;
import java.util.function.Consumer;

/** Whoever wants to hear of the history files that the job writes, in the job manager's process. */
public interface HistoryFileListenerFactory extends Serializable {
    HistoryFileListenerFactory NONE = progress -> files -> {};

    /** It is called with each checkpoint's files, and must return at once. */
    interface Listener extends Consumer<List<HistoryFile>> {
        default void close() {}
    }

    Listener create(ProgressListener progress);
}
