package dev.openrec.stream.archive;

import dev.openrec.stores.history.HistoryBatch;
import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stores.history.Lineage;
import java.util.List;
import java.util.OptionalLong;

/** The history files whose every line a state has taken. */
public interface KnownFiles {
    /** Whether Kafka had a file's records, or they came from somewhere else. */
    enum Origin {
        STREAM,
        OTHER
    }

    /** How many known files history lacks, by origin. */
    record Missing(long fromStream, long others) {}

    /** Returns the {@linkplain HistoryInventory#epoch epoch} of the history that the state was made from; empty for a new state. */
    OptionalLong epoch();

    void setEpoch(long epoch);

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
                read.originals().allMatch(file -> HistoryBatch.wasWrittenBy(FolderArchive.WRITER, file))
                        ? Origin.STREAM
                        : Origin.OTHER);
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
