package dev.openrec.history.generation;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.Strings;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.StoredJson;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.folder.VersionedDataset;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A data folder's generations. One appears whole, by a single rename. The current generation is the newest that was not made as of a chosen time.
 */
public record GenerationStore(DataFolder data) {
    public static final String LATEST = "latest";

    private static final String AS_OF = "-as-of";

    public List<Generation> newestFirst() throws IOException {
        return series().newestFirst().stream()
                .map(id -> new Generation(id, data.generations().resolve(id)))
                .toList();
    }

    public Generation current() throws IOException {
        return currentAmong(atLeastOne())
                .orElseThrow(() -> new OpenrecException("There is no current generation in " + data.root()
                        + ", only ones made with --as-of. Add '--generation latest' to read the newest."));
    }

    public Optional<Generation> findCurrent() throws IOException {
        return currentAmong(newestFirst());
    }

    /** By its id, or {@link #LATEST} for the newest of any kind. */
    public Generation named(String name) throws IOException {
        List<Generation> all = atLeastOne();
        return all.stream()
                .filter(generation -> name.equals(LATEST) || name.equals(generation.id()))
                .findFirst()
                .orElseThrow(() -> new OpenrecException("There is no generation " + Strings.quote(name) + " in "
                        + data.root() + ". It has: "
                        + all.stream().map(Generation::id).collect(Collectors.joining(", "))));
    }

    /** Names the next generation, and gives it a folder in the workspace. */
    public Generation stage(JobWorkspace workspace, Instant now, boolean asOfChosenTime) throws IOException {
        String id = series().nextName(now) + (asOfChosenTime ? AS_OF : "");
        return new Generation(id, workspace.staging().resolve(id));
    }

    public void commit(Generation staged, GenerationManifest manifest) throws IOException {
        FileLocation manifestFile = staged.folder().resolve(Generation.MANIFEST);
        try (OutputStream out = manifestFile.create()) {
            out.write(StoredJson.write(manifest));
        }
        FileLocation checksumsFile = staged.folder().resolve(Generation.SNAPSHOT_CHECKSUMS);
        try (OutputStream out = checksumsFile.create()) {
            out.write(StoredJson.write(
                    new Generation.SnapshotChecksums(Generation.SnapshotChecksums.FORMAT, staged.snapshotChecksums())));
        }
        for (String part : manifest.parts()) {
            staged.folder().resolve(part).sync();
        }
        for (FileLocation entry :
                List.of(manifestFile, checksumsFile, staged.mutations(), staged.snapshots(), staged.folder())) {
            entry.sync();
        }
        staged.folder().moveTo(data.generations().resolve(staged.id()));
        data.generations().sync();
    }

    /** Removes the oldest until {@code keep} are left, but never the current or the newest. Returns their ids. */
    public List<String> prune(JobWorkspace workspace, int keep) throws IOException {
        List<Generation> all = newestFirst();
        Set<Generation> kept = new HashSet<>(all.subList(0, Math.min(1, all.size())));
        currentAmong(all).ifPresent(kept::add);
        List<String> pruned = new ArrayList<>();
        for (Generation generation : all) {
            if (kept.size() < keep) {
                kept.add(generation);
            } else if (!kept.contains(generation)) {
                // The workspace deletes it, out of readers' sight.
                generation.folder().moveTo(workspace.staging().resolve(generation.id()));
                pruned.add(generation.id());
            }
        }
        return pruned;
    }

    private List<Generation> atLeastOne() throws IOException {
        List<Generation> all = newestFirst();
        if (all.isEmpty()) {
            throw new OpenrecException("There is no generation in " + data.root()
                    + ". Make one with 'openrec rebuild --from-history', or name another folder with --data.");
        }
        return all;
    }

    private static Optional<Generation> currentAmong(List<Generation> newestFirst) {
        return newestFirst.stream().filter(g -> !g.id().endsWith(AS_OF)).findFirst();
    }

    private VersionedDataset series() {
        return new VersionedDataset(data.generations(), "(" + AS_OF + ")?");
    }
}
