package dev.openrec.history.folder;

import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.StoredJson;
import java.io.IOException;

/**
 * A folder of data files and manifests that readers cannot see yet. A commit makes the whole folder visible at once.
 */
public record StagedDataset(FileLocation folder) {
    public void writeManifest(String fileName, Object document) throws IOException {
        folder.resolve(fileName).write(StoredJson.write(document));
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
