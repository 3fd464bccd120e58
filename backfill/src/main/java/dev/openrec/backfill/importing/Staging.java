package dev.openrec.backfill.importing;

import dev.openrec.stores.files.Location;
import dev.openrec.stores.files.StoredJson;
import dev.openrec.stores.folder.RejectedRecord;
import dev.openrec.stores.folder.StagedFile;
import dev.openrec.stores.folder.Workspace;
import dev.openrec.stores.history.HistoryBatch;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The files that an import writes in its workspace. Nothing outside the workspace changes before they are published. */
final class Staging implements Closeable {
    private final Workspace workspace;
    private final HistoryBatch batch;
    private @Nullable StagedFile rejected;

    Staging(Workspace workspace) {
        this.workspace = workspace;
        this.batch = new HistoryBatch(workspace, workspace.data(), "import");
    }

    HistoryBatch batch() {
        return batch;
    }

    void reject(RejectedRecord record) throws IOException {
        if (rejected == null) {
            rejected = new StagedFile(workspace, workspace.data().rejected(), "import-");
        }
        rejected.addLine(StoredJson.write(record));
    }

    /** Returns where the rejected records are, if there are any. */
    @Nullable
    Location publishRejected() throws IOException {
        if (rejected == null) {
            return null;
        }
        rejected.publish();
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
