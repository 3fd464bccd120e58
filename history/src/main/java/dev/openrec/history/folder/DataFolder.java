package dev.openrec.history.folder;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.core.UsageException;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.StoredJson;
import java.io.IOException;
import java.io.Serializable;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Where everything that openrec keeps is, under one root. */
public record DataFolder(FileLocation root) implements Serializable {
    public static final String HISTORY = "hive";
    private static final int WATERMARK_FORMAT = 1;

    public DataFolder {
        if (!root.isLocal() && !root.text().startsWith("hdfs://")) {
            throw new UsageException("The data folder " + root + " must be on a local or mounted disk, or on hdfs://,"
                    + " where a rename is atomic. Name such a folder with --data.");
        }
    }

    record DurableWatermarkDocument(int format, long durableUpToMillis) {}

    public FileLocation history() {
        return root.resolve(HISTORY);
    }

    public FileLocation generations() {
        return root.resolve("features");
    }

    public FileLocation daily() {
        return root.resolve("daily");
    }

    public FileLocation recall() {
        return root.resolve("recall");
    }

    public FileLocation imports() {
        return root.resolve("imports");
    }

    public FileLocation inventory() {
        return root.resolve("inventory");
    }

    public FileLocation rejected() {
        return root.resolve("rejected");
    }

    public List<FileLocation> rejectedFiles() throws IOException {
        return rejected().list().stream()
                .map(file -> file.getPath().getName())
                .filter(name -> name.matches("(import|stream)-.*\\.jsonl"))
                .map(rejected()::resolve)
                .toList();
    }

    /** The time up to which all that a stream has published is durable in history, if a stream has said so. */
    public Optional<Instant> durableWatermark() {
        return readDocument(
                        watermarkFile(),
                        DurableWatermarkDocument.class,
                        WATERMARK_FORMAT,
                        "Delete it and start the stream, which writes it again.")
                .map(mark -> Instant.ofEpochMilli(mark.durableUpToMillis()));
    }

    public void writeDurableWatermark(JobWorkspace workspace, Instant mark) throws IOException {
        workspace.replaceDocument(watermarkFile(), new DurableWatermarkDocument(WATERMARK_FORMAT, mark.toEpochMilli()));
    }

    /** Reads one of the folder's small documents, if it exists. The error for a damaged one ends with the remedy. */
    public static <T> Optional<T> readDocument(FileLocation file, Class<T> type, int knownFormat, String remedy) {
        try {
            return StoredJson.find(file, type, knownFormat);
        } catch (OpenrecException e) {
            if (e instanceof OutageException || e.getCause() instanceof StoredJson.NewerFormatException) {
                throw e;
            }
            throw new OpenrecException(file + " is empty or damaged. " + remedy, e);
        }
    }

    /** Refuses a user's {@code --to} among what openrec keeps. Any other name under the root is free. */
    public void checkOutsideManagedFolders(FileLocation output) {
        Stream.of(history(), generations(), daily(), recall(), imports(), inventory(), rejected(), catalogs(), work())
                .filter(kept -> kept.contains(output))
                .findFirst()
                .ifPresent(kept -> {
                    throw new UsageException("--to is inside " + kept + ", which openrec keeps. Name another place.");
                });
    }

    FileLocation catalogs() {
        return root.resolve("catalogs");
    }

    FileLocation catalogInUse() {
        return root.resolve("catalog-in-use.json");
    }

    FileLocation work() {
        return root.resolve("_work");
    }

    private FileLocation watermarkFile() {
        return root.resolve("stream-mark.json");
    }
}
