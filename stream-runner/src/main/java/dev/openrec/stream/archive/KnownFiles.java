package dev.openrec.stream.archive;

import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stores.history.Lineage;
import java.util.List;

/** The history files whose every line a state has taken. */
public interface KnownFiles {
    boolean isEmpty();

    /** False for a file that has changed since. */
    boolean contains(HistoryFile file);

    void add(HistoryFile file);

    void remove(HistoryFile file);

    /** Forgets the files whose paths are not among these, and returns how many they were. */
    long keepOnly(List<HistoryFile> files);

    /** Takes a merged file in place of those that it holds. */
    default void add(Lineage read) {
        read.files().skip(1).forEach(this::remove);
        add(read.file());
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
