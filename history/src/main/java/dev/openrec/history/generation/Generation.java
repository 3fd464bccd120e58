package dev.openrec.history.generation;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.history.files.FileChecksums;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.StoredJson;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.jspecify.annotations.Nullable;

/** One rebuild's output. Its snapshots are read without Spark. */
public record Generation(String id, FileLocation folder) implements Serializable {
    static final String MANIFEST = "manifest.json";

    static final String SNAPSHOT_CHECKSUMS = "snapshot-checksums.json";
    private static final String SNAPSHOTS = "snapshots";
    private static final String MUTATIONS = "mutations";
    private static final String PARQUET = ".parquet";

    /** The CRC-32C of each file of snapshots, by name. */
    record SnapshotChecksums(int format, Map<String, Long> files) {
        static final int FORMAT = 1;
    }

    public FileLocation mutations() {
        return folder.resolve(MUTATIONS);
    }

    public FileLocation snapshots() {
        return folder.resolve(SNAPSHOTS);
    }

    /** A name of its own for each attempt of a task, since Spark may run one twice. */
    public SnapshotParquetFile newSnapshotFile(int partition, long attempt) {
        return new SnapshotParquetFile(snapshots().resolve("part-" + partition + "-" + attempt + PARQUET));
    }

    /** Deletes what failed attempts left, and returns all the generation's Parquet files, relative to its folder. */
    public List<String> deleteFailedAttempts(List<SnapshotParquetFile> finished) throws IOException {
        Set<SnapshotParquetFile> keep = Set.copyOf(finished);
        for (FileStatus file : snapshots().list()) {
            FileLocation location = snapshots().resolve(file.getPath().getName());
            if (!keep.contains(new SnapshotParquetFile(location))) {
                location.deleteRecursively();
            }
        }
        return Stream.concat(
                        mutations().list().stream()
                                .map(file -> MUTATIONS + "/" + file.getPath().getName()),
                        finished.stream()
                                .map(file ->
                                        SNAPSHOTS + "/" + file.location().path().getName()))
                .filter(part -> part.endsWith(PARQUET))
                .toList();
    }

    public GenerationManifest manifest() {
        FileLocation file = folder.resolve(MANIFEST);
        try {
            return StoredJson.read(file.readAll(), GenerationManifest.class, GenerationManifest.FORMAT);
        } catch (IOException e) {
            throw OpenrecException.because("Cannot read " + file, e);
        }
    }

    public Optional<byte[]> find(Entity entity) throws IOException {
        List<byte[]> found = new ArrayList<>();
        for (Iterator<SnapshotParquetFile> files = snapshotFiles().iterator(); files.hasNext() && found.isEmpty(); ) {
            files.next().find(entity, (same, json) -> found.add(json));
        }
        if (found.isEmpty()) {
            verifySnapshots();
        }
        return found.stream().findFirst();
    }

    public void forEachSnapshot(List<EntityKind> kindsInOrder, SnapshotParquetFile.SnapshotConsumer sink)
            throws IOException {
        verifySnapshots();
        List<SnapshotParquetFile> files = snapshotFiles();
        for (EntityKind kind : kindsInOrder) {
            for (SnapshotParquetFile file : files) {
                file.forEach(kind, sink);
            }
        }
    }

    /** Returns the files of mutations once each has been held to its checksum. Parquet's own checksums do not cover a file's footer. */
    public List<FileLocation> verifiedMutationFiles() {
        GenerationManifest.LedgerMetadata ledger = manifest().ledger();
        Map<String, Long> checksums = ledger == null ? null : ledger.checksums();
        List<FileLocation> files = partsIn(MUTATIONS).toList();
        if (checksums == null || checksums.size() != files.size()) {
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

    /** A damaged footer can hide snapshots without an error. A generation of release 0.1.0 has no checksums for them. */
    private void verifySnapshots() {
        StoredJson.find(folder.resolve(SNAPSHOT_CHECKSUMS), SnapshotChecksums.class, SnapshotChecksums.FORMAT)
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
