package dev.openrec.history.folder;

import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.VersionedJsonDocuments;
import java.io.IOException;

/**
 * A folder of data files and manifests that readers cannot see yet. Every data set is committed through this class. A
 * commit syncs the files and then renames the folder, so readers never see a part of it.
 */
public record StagedDataset(FileLocation folder) {
    public void writeManifest(String fileName, Object document) throws IOException {
        folder.resolve(fileName).write(VersionedJsonDocuments.write(document));
    }

    /** Moves the folder to {@code target}, which must not exist yet, unless the job has lost its lease. */
    void commitNew(JobWorkspace workspace, FileLocation target) throws IOException {
        folder.syncRecursively();
        workspace.checkLeaseHeld();
        folder.moveTo(target);
        target.parent().sync();
    }

    /**
     * Replaces {@code target}, which may be on another file system. The target is missing between two renames. A crash
     * there leaves hidden folders beside the target, which the next commit deletes.
     */
    public void commitReplacing(FileLocation target) throws IOException {
        FileLocation partial = target.hiddenSibling("partial");
        FileLocation old = target.hiddenSibling("old");
        partial.deleteRecursively();
        folder.transferTo(partial);
        partial.syncRecursively();
        old.deleteRecursively();
        if (target.exists()) {
            partial.copyPermissionsFrom(target);
            target.moveTo(old);
        }
        partial.moveTo(target);
        target.parent().sync();
        old.deleteRecursively();
    }
}
