package dev.openrec.stream.folder;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.history.log.CompactionLineage;
import dev.openrec.history.log.HistoryAppender;
import dev.openrec.history.log.HistoryFile;
import java.util.List;
import java.util.Optional;

/** The history files whose every line a state has taken. */
public interface KnownHistoryFiles {
    /** Whether a file's records can be had again without the user. */
    enum FileSource {
        /** The stream wrote it from Kafka, or compaction from files that an older backup has. */
        REPRODUCIBLE,
        IMPORTED
    }

    /** How many known files history lacks, by origin. */
    record MissingCounts(long reproducible, long imported) {}

    /** The {@linkplain HistoryInventory#epoch epoch} of history, and the {@link StreamCheckpoint#sequence}, that a stream found at its start. */
    record FolderVersion(long epoch, long checkpoint) {
        public static FolderVersion read(ByteReader in) {
            return new FolderVersion(in.number(), in.number());
        }

        public ByteWriter write(ByteWriter out) {
            return out.number(epoch).number(checkpoint);
        }
    }

    /** Empty for a new state. */
    Optional<FolderVersion> folderVersion();

    void setFolderVersion(FolderVersion version);

    boolean isEmpty();

    /** False for a file that has changed since. */
    boolean contains(HistoryFile file);

    void put(HistoryFile file, FileSource origin);

    void remove(HistoryFile file);

    /** Forgets the files whose paths are not among these, and counts them. */
    MissingCounts retainOnly(List<HistoryFile> files);

    default void add(HistoryFile file) {
        add(CompactionLineage.unmerged(file));
    }

    /** Takes a merged file in place of those that it holds. */
    default void add(CompactionLineage read) {
        read.files().skip(1).forEach(this::remove);
        put(
                read.file(),
                !read.parts().isEmpty() || HistoryAppender.isFromStream(read.file())
                        ? FileSource.REPRODUCIBLE
                        : FileSource.IMPORTED);
    }

    /** A merged file is known once all that it holds is, and is noted in their place. */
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
