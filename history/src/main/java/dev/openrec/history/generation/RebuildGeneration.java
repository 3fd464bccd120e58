package dev.openrec.history.generation;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.history.files.FileChecksums;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.VersionedJsonDocuments;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOBiConsumer;
import org.jspecify.annotations.Nullable;

/** The stored result of one rebuild: resolved mutations and snapshots. This class reads it without Spark. */
public record RebuildGeneration(String id, FileLocation folder) implements Serializable {
    static final String MANIFEST = "manifest.json";

    static final String SNAPSHOT_CHECKSUMS = "snapshot-checksums.json";
    private static final String SNAPSHOTS = "snapshots";
    private static final String MUTATIONS = "mutations";
    private static final String PARQUET = ".parquet";

    /** The CRC-32C of each snapshot file, by file name. */
    record SnapshotChecksums(int format, Map<String, Long> files) {
        static final int FORMAT = 1;
    }

    public FileLocation mutations() {
        return folder.resolve(MUTATIONS);
    }

    public FileLocation snapshots() {
        return folder.resolve(SNAPSHOTS);
    }

    /** Gives each attempt of a task its own file, because Spark may run a task twice. */
    public SnapshotParquetFile newSnapshotFile(int partition, long attempt) {
        return new SnapshotParquetFile(snapshots().resolve("part-" + partition + "-" + attempt + PARQUET));
    }

    /** Deletes every snapshot file but the {@code finished} ones. Returns the relative paths of all Parquet files. */
    public List<String> deleteFailedAttempts(List<SnapshotParquetFile> finished) throws IOException {
        Set<SnapshotParquetFile> keep = Set.copyOf(finished);
        for (String name : snapshots().allNames()) {
            FileLocation location = snapshots().resolve(name);
            if (!keep.contains(new SnapshotParquetFile(location))) {
                location.deleteRecursively();
            }
        }
        return Stream.concat(
                        mutations().allNames().stream().map(name -> MUTATIONS + "/" + name),
                        finished.stream()
                                .map(file -> SNAPSHOTS + "/" + file.location().name()))
                .filter(part -> part.endsWith(PARQUET))
                .toList();
    }

    public RebuildGenerationManifest manifest() {
        FileLocation file = folder.resolve(MANIFEST);
        try {
            return VersionedJsonDocuments.read(
                    file.readAll(), RebuildGenerationManifest.class, RebuildGenerationManifest.FORMAT);
        } catch (IOException e) {
            throw OpenrecException.because("Cannot read " + file, e);
        }
    }

    public Optional<byte[]> find(EntityRef entity) throws IOException {
        List<byte[]> found = new ArrayList<>();
        for (SnapshotParquetFile file : snapshotFiles()) {
            file.find(entity, (same, json) -> found.add(json));
            if (!found.isEmpty()) {
                return Optional.of(found.get(0));
            }
        }
        verifySnapshots();
        return Optional.empty();
    }

    public void forEachSnapshot(List<EntityKind> kindsInOrder, IOBiConsumer<EntityRef, byte[]> sink)
            throws IOException {
        verifySnapshots();
        List<SnapshotParquetFile> files = snapshotFiles();
        for (EntityKind kind : kindsInOrder) {
            for (SnapshotParquetFile file : files) {
                file.forEach(kind, sink);
            }
        }
    }

    /**
     * Verifies each mutation file's CRC-32C and returns the files. Parquet's own checksums do not cover the footer. The
     * manifest must have {@linkplain RebuildGenerationManifest#hasCurrentRules current rules}.
     */
    public List<FileLocation> verifiedMutationFiles() {
        Map<String, Long> checksums = requireNonNull(manifest().ledger()).checksums();
        List<FileLocation> files = partsIn(MUTATIONS).toList();
        if (checksums.size() != files.size()) {
            throw new OpenrecException(
                    "The manifest of generation " + id + " does not have a checksum for each of its files");
        }
        files.parallelStream().forEach(file -> verify(file, checksums.get(file.name())));
        return files;
    }

    SnapshotChecksums snapshotChecksums() throws IOException {
        Map<String, Long> checksums = new TreeMap<>();
        for (String name : snapshots().visibleNames()) {
            checksums.put(name, FileChecksums.crc32c(snapshots().resolve(name)));
        }
        return new SnapshotChecksums(SnapshotChecksums.FORMAT, checksums);
    }

    /**
     * Verifies the snapshot files, because a damaged footer can hide rows without an error. Generations of release
     * 0.1.0 have no snapshot checksums and are not verified.
     */
    private void verifySnapshots() {
        VersionedJsonDocuments.find(
                        folder.resolve(SNAPSHOT_CHECKSUMS), SnapshotChecksums.class, SnapshotChecksums.FORMAT)
                .ifPresent(stored -> stored.files()
                        .forEach((name, checksum) -> verify(snapshots().resolve(name), checksum)));
    }

    private static void verify(FileLocation file, @Nullable Long checksum) {
        try {
            if (checksum == null || checksum != FileChecksums.crc32c(file)) {
                throw new OpenrecException(file + " is damaged: its checksum is not the one that it was written with");
            }
        } catch (IOException e) {
            throw OpenrecException.because(file + " is damaged", e);
        }
    }

    private Stream<FileLocation> partsIn(String table) {
        return manifest().parts().stream()
                .filter(part -> part.startsWith(table))
                .map(folder::resolve);
    }

    private List<SnapshotParquetFile> snapshotFiles() {
        return partsIn(SNAPSHOTS).map(SnapshotParquetFile::new).toList();
    }
}
