package dev.openrec.history.task;

import dev.openrec.core.OpenrecException;
import dev.openrec.history.files.FileLocation;
import java.io.IOException;
import java.io.Serializable;
import java.util.BitSet;
import java.util.List;

/**
 * The entries that one task has sent to the buckets of a shuffle. The file is a series of segments, one for each time
 * that the task's buffer was full. A segment holds each bucket's blocks, every block preceded by its length. It ends
 * with an index: the position at which each bucket's blocks start, and the position at which the last bucket's end.
 *
 * @param indexPositions where the index of each segment starts
 * @param buckets the buckets that have an entry
 */
public record ShuffleFile(FileLocation location, List<Long> indexPositions, BitSet buckets, long bytes)
        implements Serializable {
    /** Returns the buckets that have an entry in any of the files. */
    public static BitSet bucketsIn(List<ShuffleFile> files) {
        BitSet buckets = new BitSet();
        files.forEach(file -> buckets.or(file.buckets));
        return buckets;
    }

    public static void deleteAll(List<ShuffleFile> files) {
        for (ShuffleFile file : files) {
            try {
                file.location.deleteRecursively();
            } catch (IOException e) {
                throw OpenrecException.because("Cannot delete " + file.location, e);
            }
        }
    }
}
