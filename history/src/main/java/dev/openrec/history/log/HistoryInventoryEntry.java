package dev.openrec.history.log;

import dev.openrec.core.OutageException;
import dev.openrec.history.files.FileChecksums;
import dev.openrec.history.files.FileLocation;
import java.io.IOException;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a history file held when openrec last looked at it.
 *
 * @param crc32c of its first {@code size} bytes; null if only its size is known
 * @param version one more than that of the entry that this one replaces
 */
record HistoryInventoryEntry(HistoryFile file, @Nullable Long crc32c, int version) {
    /** Of two entries for one path, the greater counts. If nothing else tells them apart, that is the one that saw the older file. */
    static final Comparator<HistoryInventoryEntry> PRECEDENCE = Comparator.comparingLong(
                    (HistoryInventoryEntry entry) -> entry.file.size())
            .thenComparingInt(HistoryInventoryEntry::version)
            .thenComparingLong(entry -> -entry.file.modifiedMillis());

    /** Reads the files, several at a time. {@code before} has the entries that the new ones replace, by path. */
    static List<HistoryInventoryEntry> of(
            FileLocation history, Collection<HistoryFile> files, Map<String, HistoryInventoryEntry> before) {
        return files.parallelStream()
                .filter(file -> file.size() > 0)
                .map(file -> {
                    HistoryInventoryEntry replaced = before.get(file.path());
                    return new HistoryInventoryEntry(
                            file, checksumOf(history, file), replaced == null ? 0 : replaced.version + 1);
                })
                .toList();
    }

    /** Whether the file still begins with the bytes that it had. It may have grown. */
    boolean isUnchangedIn(FileLocation history) {
        return crc32c == null || crc32c == checksumOf(history, file);
    }

    private static long checksumOf(FileLocation history, HistoryFile file) {
        FileLocation location = history.resolve(file.path());
        try {
            return FileChecksums.crc32c(location, file.size());
        } catch (IOException e) {
            throw new OutageException("Cannot read the history file " + location, e);
        }
    }
}
