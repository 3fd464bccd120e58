package dev.openrec.stores.history;

import dev.openrec.core.OutageException;
import dev.openrec.stores.files.FileChecksums;
import dev.openrec.stores.files.Location;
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
record InventoryEntry(HistoryFile file, @Nullable Long crc32c, int version) {
    /** Of two entries for one path, the greater counts. If nothing else tells them apart, that is the one that saw the older file. */
    static final Comparator<InventoryEntry> PRECEDENCE = Comparator.comparingLong(
                    (InventoryEntry entry) -> entry.file.size())
            .thenComparingInt(InventoryEntry::version)
            .thenComparingLong(entry -> -entry.file.modifiedMillis());

    /** Reads the files, several at a time. {@code before} has the entries that the new ones replace, by path. */
    static List<InventoryEntry> of(
            Location history, Collection<HistoryFile> files, Map<String, InventoryEntry> before) {
        return files.parallelStream()
                .filter(file -> file.size() > 0)
                .map(file -> {
                    InventoryEntry replaced = before.get(file.path());
                    return new InventoryEntry(
                            file, checksumOf(history, file), replaced == null ? 0 : replaced.version + 1);
                })
                .toList();
    }

    /** Whether the file still begins with the bytes that it had. It may have grown. */
    boolean isUnchangedIn(Location history) {
        return crc32c == null || crc32c == checksumOf(history, file);
    }

    private static long checksumOf(Location history, HistoryFile file) {
        Location location = history.resolve(file.path());
        try {
            return FileChecksums.crc32c(location, file.size());
        } catch (IOException e) {
            throw new OutageException("Cannot read the history file " + location, e);
        }
    }
}
