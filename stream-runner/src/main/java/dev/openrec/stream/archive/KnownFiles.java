package dev.openrec.stream.archive;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.stores.history.HistoryBatch;
import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stores.history.Lineage;
import java.util.List;
import java.util.Optional;

/** The history files whose every line a state has taken. */
public interface KnownFiles {
    /** Whether a file's records can be had again without the user. */
    enum Origin {
        /** The stream wrote it from Kafka, or compaction from files that an older backup has. */
        REPRODUCIBLE,
        IMPORTED
    }

    /** How many known files history lacks, by origin. */
    record Missing(long reproducible, long imported) {}

    /** The {@linkplain HistoryInventory#epoch epoch} of history, and the {@link Checkpoint#sequence}, that a stream found at its start. */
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

    void put(HistoryFile file, Origin origin);

    void remove(HistoryFile file);

    /** Forgets the files whose paths are not among these, and counts them. */
    Missing keepOnly(List<HistoryFile> files);

    default void add(HistoryFile file) {
        add(Lineage.plain(file));
    }

    /** Takes a merged file in place of those that it holds. */
    default void add(Lineage read) {
        read.files().skip(1).forEach(this::remove);
        put(
                read.file(),
                !read.parts().isEmpty() || HistoryBatch.isFromStream(read.file())
                        ? Origin.REPRODUCIBLE
                        : Origin.IMPORTED);
    }

    /** A merged file is known once all that it holds is, and is noted in their place. */
    default boolean covers(HistoryFile file, Archive archive) {
        if (contains(file)) {
            return true;
        }
        Lineage lineage = archive.lineageOf(file);
        boolean covered = lineage.isCoveredBy(this::contains);
        if (covered) {
            add(lineage);
        }
        return covered;
    }
}
