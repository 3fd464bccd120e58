package dev.openrec.ingest.importing;

import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.VersionedJsonDocuments;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.folder.RejectedRecord;
import dev.openrec.history.folder.StagedJsonLinesFile;
import dev.openrec.history.log.HistoryAppender;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The history files and the file of rejected records that an import stages in its workspace. */
final class StagedImportFiles implements Closeable {
    private final JobWorkspace workspace;
    private final HistoryAppender history;
    private @Nullable StagedJsonLinesFile rejected;

    StagedImportFiles(JobWorkspace workspace) {
        this.workspace = workspace;
        this.history = new HistoryAppender(workspace, "import");
    }

    HistoryAppender history() {
        return history;
    }

    void reject(RejectedRecord record) throws IOException {
        if (rejected == null) {
            rejected = new StagedJsonLinesFile(workspace, workspace.data().rejected(), "import-");
        }
        rejected.addLine(VersionedJsonDocuments.write(record));
    }

    /** Returns the location of the rejected records, or null if there are none. */
    @Nullable
    FileLocation commitRejected() throws IOException {
        if (rejected == null) {
            return null;
        }
        rejected.commit();
        return rejected.target();
    }

    /** Closes the files that a failed import has left open. */
    @Override
    public void close() throws IOException {
        history.finish();
        if (rejected != null) {
            rejected.finish();
        }
    }
}
