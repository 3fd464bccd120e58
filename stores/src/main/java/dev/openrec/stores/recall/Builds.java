package dev.openrec.stores.recall;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.recall.BuildRules;
import dev.openrec.core.recall.Labels;
import dev.openrec.core.recall.Model;
import dev.openrec.core.recall.Scored;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.files.PartFiles;
import dev.openrec.stores.files.Series;
import dev.openrec.stores.files.StoredJson;
import dev.openrec.stores.folder.DataFolder;
import dev.openrec.stores.folder.Workspace;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A data folder's builds. One appears whole, by a single rename, and the newest is the current one. */
public record Builds(DataFolder data) {
    /** A stream may still be loading the one before the current. */
    private static final int KEPT = 2;

    /** A build on its way, in a workspace. */
    public static final class Staged {
        private final String id;
        private final Location folder;
        private final Map<String, Long> rows = new TreeMap<>();

        private Staged(String id, Location folder) {
            this.id = id;
            this.folder = folder;
        }

        /** Takes over a file that {@link BuildFile#writeNeighbours} has written. */
        public void addNeighbours(Location file, long count) throws IOException {
            String path = Build.NEIGHBOURS + "/" + PartFiles.parquet(rows.size());
            file.moveTo(folder.resolve(path));
            rows.put(path, count);
        }

        /** Writes the rest, and reads it all back. */
        public Build finish(
                Map<String, List<Scored>> hot,
                Map<String, Labels> labels,
                Location history,
                BuildRules rules,
                BuildManifest.Counts counts,
                Outlets outlets)
                throws IOException {
            rows.put(Build.HOT, new BuildFile(folder.resolve(Build.HOT)).writeHot(hot));
            rows.put(Build.LABELS, new BuildFile(folder.resolve(Build.LABELS)).writeLabels(labels));
            Build build = new Build(
                    folder,
                    new BuildManifest(
                            BuildManifest.FORMAT,
                            id,
                            history.toString(),
                            rules,
                            counts,
                            outlets.names(),
                            outlets.i2iTable(),
                            rows));
            try (OutputStream out = folder.resolve(Build.MANIFEST).create()) {
                out.write(StoredJson.write(build.manifest()));
            }
            for (String path : rows.keySet()) {
                folder.resolve(path).sync();
            }
            for (Location entry : List.of(folder.resolve(Build.MANIFEST), folder.resolve(Build.NEIGHBOURS), folder)) {
                entry.sync();
            }
            build.packInto(new Model.Packer((key, entry) -> {}));
            return build;
        }
    }

    public Optional<String> currentId() throws IOException {
        return series().newestFirst().stream().findFirst();
    }

    public Build open(String id) {
        Location folder = data.recall().resolve(id);
        Location manifest = folder.resolve(Build.MANIFEST);
        return new Build(
                folder,
                StoredJson.find(manifest, BuildManifest.class, BuildManifest.FORMAT)
                        .orElseThrow(() ->
                                new OpenrecException(manifest + " is missing. Run 'openrec recall build' again.")));
    }

    public Staged stage(Workspace workspace, Instant now) throws IOException {
        String id = series().nextName(now);
        return new Staged(id, workspace.staging().resolve(id));
    }

    /** Makes it the current one, and removes the oldest. */
    public Build publish(Workspace workspace, Build staged) throws IOException {
        workspace.check();
        Location folder = data.recall().resolve(staged.id());
        staged.folder().moveTo(folder);
        data.recall().sync();
        for (String old : series().newestFirst().stream().skip(KEPT).toList()) {
            // The workspace deletes it, out of readers' sight.
            data.recall().resolve(old).moveTo(workspace.staging().resolve(old));
        }
        return new Build(folder, staged.manifest());
    }

    private Series series() {
        return new Series(data.recall(), "");
    }
}
