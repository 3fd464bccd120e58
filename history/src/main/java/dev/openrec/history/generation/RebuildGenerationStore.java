package dev.openrec.history.generation;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.message.Strings;
import dev.openrec.history.files.FileChecksums;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.folder.StagedDataset;
import dev.openrec.history.folder.VersionedDataset;
import dev.openrec.history.sorted.SortedFileFolder;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Lists, commits and prunes a data folder's generations. The current generation is the newest one that was built for
 * the present, rather than for an as-of time that the user chose.
 */
public record RebuildGenerationStore(DataFolder data) {
    private static final String LATEST = "latest";

    public List<RebuildGeneration> newestFirst() throws IOException {
        return versions().newestFirst().stream()
                .map(id -> new RebuildGeneration(id, data.generations().resolve(id)))
                .toList();
    }

    public RebuildGeneration current() throws IOException {
        return currentAmong(atLeastOne())
                .orElseThrow(() -> new OpenrecException("There is no current generation in " + data.root()
                        + ", only ones made with " + OptionNameInMessage.AS_OF + ". Add '"
                        + OptionNameInMessage.GENERATION
                        + " latest' to read the newest."));
    }

    public Optional<RebuildGeneration> findCurrent() throws IOException {
        return currentAmong(newestFirst());
    }

    /** Finds a generation by id. {@link #LATEST} selects the newest, even one with a chosen as-of time. */
    public RebuildGeneration named(String name) throws IOException {
        List<RebuildGeneration> all = atLeastOne();
        return all.stream()
                .filter(generation -> name.equals(LATEST) || name.equals(generation.id()))
                .findFirst()
                .orElseThrow(() -> new OpenrecException("There is no generation " + Strings.quote(name) + " in "
                        + data.root() + ". It has: "
                        + all.stream().map(RebuildGeneration::id).collect(Collectors.joining(", "))));
    }

    /** Assigns the next generation an id, and a folder in the workspace. Its commit makes it the current generation. */
    public RebuildGeneration stageCurrent(JobWorkspace workspace, Instant now) throws IOException {
        return stage(workspace, now, "");
    }

    /** Like {@link #stageCurrent}, for an as-of time that the user chose. This generation never becomes current. */
    public RebuildGeneration stageAsOf(JobWorkspace workspace, Instant now) throws IOException {
        return stage(workspace, now, RebuildGeneration.AS_OF_SUFFIX);
    }

    /** Makes the generation's new table files durable, and then commits its manifest. */
    public void commit(
            JobWorkspace workspace,
            RebuildGeneration generation,
            RebuildGenerationManifest manifest,
            SortedFileFolder newFiles)
            throws IOException {
        if (newFiles.location().exists()) {
            newFiles.location().syncRecursively();
            data.generationFiles().sync();
            data.root().sync();
        }
        StagedDataset staged = new StagedDataset(generation.folder());
        staged.writeManifest(RebuildGeneration.MANIFEST, manifest);
        long checksum = FileChecksums.crc32c(generation.folder().resolve(RebuildGeneration.MANIFEST));
        staged.writeManifest(
                RebuildGeneration.MANIFEST_CHECKSUM,
                new RebuildGeneration.ManifestChecksum(RebuildGeneration.ManifestChecksum.FORMAT, checksum));
        versions().commit(workspace, staged);
    }

    /** Works as {@link VersionedDataset#prune}, and also keeps the current generation. It then deletes the unused table files. */
    public List<String> prune(JobWorkspace workspace, int keep) throws IOException {
        List<String> pruned = versions()
                .prune(
                        workspace,
                        keep,
                        findCurrent().map(current -> Set.of(current.id())).orElse(Set.of()));

        deleteUnusedFiles(workspace);
        return pruned;
    }

    /** Whether {@code feature-tables} has a file that no generation names, such as one that a stream has pinned. */
    public boolean hasUnusedFiles() throws IOException {
        return new GenerationFileStore(data).hasUnused(newestFirst());
    }

    /** Deletes the table files that no generation names, such as those of a run that failed or was killed. */
    public void deleteUnusedFiles(JobWorkspace workspace) throws IOException {
        if (data.generations().exists()) {
            // A crash must not bring back a pruned generation whose files are gone.
            data.generations().sync();
        }
        new GenerationFileStore(data).deleteUnused(workspace, newestFirst());
    }

    private RebuildGeneration stage(JobWorkspace workspace, Instant now, String suffix) throws IOException {
        FileLocation folder = versions().stage(workspace, now, suffix).folder();
        return new RebuildGeneration(folder.name(), folder);
    }

    private List<RebuildGeneration> atLeastOne() throws IOException {
        List<RebuildGeneration> all = newestFirst();
        if (all.isEmpty()) {
            throw new OpenrecException("There is no generation in " + data.root() + ". Make one with 'openrec rebuild "
                    + OptionNameInMessage.FROM_HISTORY + "', or name another folder with " + OptionNameInMessage.DATA
                    + ".");
        }
        return all;
    }

    private static Optional<RebuildGeneration> currentAmong(List<RebuildGeneration> newestFirst) {
        return newestFirst.stream().filter(g -> !g.hasChosenTime()).findFirst();
    }

    private VersionedDataset versions() {
        return new VersionedDataset(data.generations(), "(" + RebuildGeneration.AS_OF_SUFFIX + ")?");
    }
}
