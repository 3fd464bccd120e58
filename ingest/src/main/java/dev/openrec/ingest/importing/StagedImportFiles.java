package dev.openrec.ingest.importing;

import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.StoredJson;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.folder.RejectedRecord;
import dev.openrec.history.folder.StagedJsonLinesFile;
import dev.openrec.history.log.HistoryAppender;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The files that an import writes in its workspace. Nothing outside the workspace changes before they are published. */
final class StagedImportFiles implements Closeable {
    private final JobWorkspace workspace;
    private final HistoryAppender batch;
    private @Nullable StagedJsonLinesFile rejected;

    StagedImportFiles(JobWorkspace workspace) {
        this.workspace = workspace;
        this.batch = new HistoryAppender(workspace, "import");
    }

    HistoryAppender batch() {
        return batch;
    }

    void reject(RejectedRecord record) throws IOException {
        if (rejected == null) {
            rejected = new StagedJsonLinesFile(workspace, workspace.data().rejected(), "import-");
        }
        rejected.addLine(StoredJson.write(record));
    }

    /** Returns where the rejected records are, if there are any. */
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
        batch.finish();
        if (rejected != null) {
            rejected.finish();
        }
    }
}
