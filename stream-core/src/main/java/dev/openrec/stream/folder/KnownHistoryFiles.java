package dev.openrec.stream.folder;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.history.log.CompactionLineage;
import dev.openrec.history.log.HistoryAppender;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.HistoryInventory;
import java.util.List;
import java.util.Optional;

/** The history files that a state has read completely. Each engine stores this set with its state. */
public interface KnownHistoryFiles {
    /** Whether a lost file's records can be recovered without the user's help. */
    enum FileSource {
        /** The stream wrote the file from Kafka, or compaction merged it from files that an older backup still has. */
        REPRODUCIBLE,
        IMPORTED
    }

    /** How many known files are missing from history, by {@link FileSource}. */
    record MissingCounts(long reproducible, long imported) {}

    /**
     * The version of the data folder when the stream last started. A lower version later means that the folder was
     * restored from a backup.
     *
     * @param epoch the {@linkplain HistoryInventory#epoch history epoch}
     * @param checkpoint the {@link StreamOffsetCheckpoint#sequence}
     */
    record FolderVersion(long epoch, long checkpoint) {
        public static FolderVersion read(ByteReader in) {
            return new FolderVersion(in.number(), in.number());
        }

        public ByteWriter write(ByteWriter out) {
            return out.number(epoch).number(checkpoint);
        }
    }

    /** Returns empty for a new state. */
    Optional<FolderVersion> folderVersion();

    void setFolderVersion(FolderVersion version);

    boolean isEmpty();

    /** Returns false for a file that has changed since it was read. */
    boolean contains(HistoryFile file);

    void put(HistoryFile file, FileSource source);

    void remove(HistoryFile file);

    /** Forgets every known file whose path is not in {@code files}, and returns how many it forgot. */
    MissingCounts retainOnly(List<HistoryFile> files);

    default void add(HistoryFile file) {
        add(CompactionLineage.unmerged(file));
    }

    /** Adds a file. A merged file replaces the files that it was merged from. */
    default void add(CompactionLineage lineage) {
        lineage.files().skip(1).forEach(this::remove);
        put(
                lineage.file(),
                !lineage.parts().isEmpty() || HistoryAppender.isFromStream(lineage.file())
                        ? FileSource.REPRODUCIBLE
                        : FileSource.IMPORTED);
    }

    /**
     * Whether the state has all of the file's lines. If the file was merged from known files, it replaces them here.
     */
    default boolean covers(HistoryFile file, StreamDataFolder folder) {
        if (contains(file)) {
            return true;
        }
        CompactionLineage lineage = folder.lineageOf(file);
        boolean covered = lineage.isCoveredBy(this::contains);
        if (covered) {
            add(lineage);
        }
        return covered;
    }
}
