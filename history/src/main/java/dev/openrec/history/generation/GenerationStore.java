package dev.openrec.history.generation;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.Strings;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.folder.StagedDataset;
import dev.openrec.history.folder.VersionedDataset;
import java.io.IOException;
import java.time.Instant;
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
        return versions().newestFirst().stream()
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
        FileLocation folder =
                versions().stage(workspace, now, asOfChosenTime ? AS_OF : "").folder();
        return new Generation(folder.name(), folder);
    }

    public void commit(JobWorkspace workspace, Generation generation, GenerationManifest manifest) throws IOException {
        StagedDataset staged = new StagedDataset(generation.folder());
        staged.writeManifest(Generation.MANIFEST, manifest);
        staged.writeManifest(Generation.SNAPSHOT_CHECKSUMS, generation.snapshotChecksums());
        versions().commit(workspace, staged);
    }

    /** Removes the oldest until {@code keep} are left, but never the current or the newest. Returns their ids. */
    public List<String> prune(JobWorkspace workspace, int keep) throws IOException {
        return versions()
                .prune(
                        workspace,
                        keep,
                        findCurrent().map(current -> Set.of(current.id())).orElse(Set.of()));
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

    private VersionedDataset versions() {
        return new VersionedDataset(data.generations(), "(" + AS_OF + ")?");
    }
}
