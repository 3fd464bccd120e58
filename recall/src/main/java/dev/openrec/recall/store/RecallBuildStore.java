package dev.openrec.recall.store;

import dev.openrec.core.OpenrecException;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.VersionedJsonDocuments;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.folder.StagedDataset;
import dev.openrec.history.folder.VersionedDataset;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;

/** The recall builds in a data folder. A build is committed atomically, and the newest one is the current one. */
public record RecallBuildStore(DataFolder data) {
    /** The previous build is kept too, because a stream may still be loading it. */
    private static final int BUILDS_KEPT = 2;

    public Optional<String> currentId() throws IOException {
        return versions().newestFirst().stream().findFirst();
    }

    public RecallBuildReader open(String id) {
        FileLocation folder = versions().folderOf(id);
        FileLocation file = folder.resolve(RecallBuildReader.MANIFEST_FILE);
        RecallBuildManifest manifest = VersionedJsonDocuments.find(
                        file, RecallBuildManifest.class, RecallBuildManifest.FORMAT)
                .orElseThrow(() -> new OpenrecException(file + " is missing. Run 'openrec recall build' again."));
        return new RecallBuildReader(folder, manifest);
    }

    public RecallBuildWriter stage(JobWorkspace workspace, Instant now) throws IOException {
        return new RecallBuildWriter(versions().stage(workspace, now, ""));
    }

    /** Makes a staged build the current one, and removes old builds. */
    public RecallBuildReader commit(JobWorkspace workspace, RecallBuildReader staged) throws IOException {
        FileLocation folder = versions().commit(workspace, new StagedDataset(staged.folder()));
        versions().prune(workspace, BUILDS_KEPT, Set.of());
        return new RecallBuildReader(folder, staged.manifest());
    }

    public void deleteAllButCurrent(JobWorkspace workspace) throws IOException {
        versions().prune(workspace, 1, Set.of());
    }

    private VersionedDataset versions() {
        return new VersionedDataset(data.recall());
    }
}
