package dev.openrec.recall.store;

import dev.openrec.core.OpenrecException;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.PartFileNames;
import dev.openrec.history.files.StoredJson;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.folder.VersionedDataset;
import dev.openrec.recall.model.ItemCategoryAndTags;
import dev.openrec.recall.model.RecallBuildRules;
import dev.openrec.recall.model.RecallModel;
import dev.openrec.recall.model.ScoredItem;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A data folder's builds. One appears whole, by a single rename, and the newest is the current one. */
public record RecallBuildStore(DataFolder data) {
    /** A stream may still be loading the one before the current. */
    private static final int KEPT = 2;

    /** A build on its way, in a workspace. */
    public static final class Staged {
        private final String id;
        private final FileLocation folder;
        private final Map<String, Long> rows = new TreeMap<>();

        private Staged(String id, FileLocation folder) {
            this.id = id;
            this.folder = folder;
        }

        /** Takes over a file that {@link RecallParquetFile#writeNeighbours} has written. */
        public void addNeighbours(FileLocation file, long count) throws IOException {
            String path = StoredRecallBuild.NEIGHBOURS + "/" + PartFileNames.parquet(rows.size());
            file.moveTo(folder.resolve(path));
            rows.put(path, count);
        }

        /** Writes the rest, and reads it all back. */
        public StoredRecallBuild finish(
                Map<String, List<ScoredItem>> hot,
                Map<String, ItemCategoryAndTags> labels,
                FileLocation history,
                RecallBuildRules rules,
                RecallBuildManifest.Counts counts,
                RecallBuildPublisher publisher)
                throws IOException {
            rows.put(StoredRecallBuild.HOT, new RecallParquetFile(folder.resolve(StoredRecallBuild.HOT)).writeHot(hot));
            rows.put(
                    StoredRecallBuild.ITEMS,
                    new RecallParquetFile(folder.resolve(StoredRecallBuild.ITEMS)).writeCategoriesAndTags(labels));
            StoredRecallBuild build = new StoredRecallBuild(
                    folder,
                    new RecallBuildManifest(
                            RecallBuildManifest.FORMAT,
                            id,
                            history.toString(),
                            rules,
                            counts,
                            publisher.storeNames(),
                            publisher.i2iTable(),
                            rows));
            try (OutputStream out = folder.resolve(StoredRecallBuild.MANIFEST).create()) {
                out.write(StoredJson.write(build.manifest()));
            }
            for (String path : rows.keySet()) {
                folder.resolve(path).sync();
            }
            for (FileLocation entry : List.of(
                    folder.resolve(StoredRecallBuild.MANIFEST), folder.resolve(StoredRecallBuild.NEIGHBOURS), folder)) {
                entry.sync();
            }
            build.packInto(new RecallModel.Packer((key, entry) -> {}));
            return build;
        }
    }

    public Optional<String> currentId() throws IOException {
        return series().newestFirst().stream().findFirst();
    }

    public StoredRecallBuild open(String id) {
        FileLocation folder = data.recall().resolve(id);
        FileLocation manifest = folder.resolve(StoredRecallBuild.MANIFEST);
        return new StoredRecallBuild(
                folder,
                StoredJson.find(manifest, RecallBuildManifest.class, RecallBuildManifest.FORMAT)
                        .orElseThrow(() ->
                                new OpenrecException(manifest + " is missing. Run 'openrec recall build' again.")));
    }

    public Staged stage(JobWorkspace workspace, Instant now) throws IOException {
        String id = series().nextName(now);
        return new Staged(id, workspace.staging().resolve(id));
    }

    /** Makes it the current one, and removes the oldest. */
    public StoredRecallBuild publish(JobWorkspace workspace, StoredRecallBuild staged) throws IOException {
        workspace.checkLeaseHeld();
        FileLocation folder = data.recall().resolve(staged.id());
        staged.folder().moveTo(folder);
        data.recall().sync();
        for (String old : series().newestFirst().stream().skip(KEPT).toList()) {
            // The workspace deletes it, out of readers' sight.
            data.recall().resolve(old).moveTo(workspace.staging().resolve(old));
        }
        return new StoredRecallBuild(folder, staged.manifest());
    }

    private VersionedDataset series() {
        return new VersionedDataset(data.recall(), "");
    }
}
