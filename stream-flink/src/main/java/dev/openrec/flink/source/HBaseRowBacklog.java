package dev.openrec.flink.source;

import dev.openrec.core.message.EntityType;
import dev.openrec.history.log.HistoryFile;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The event files that have to be read for their HBase rows after a seed was loaded, since a seed lacks the events'
 * JSON. Checkpoints record the first unfinished folder and not the files, which compaction can replace.
 */
final class HBaseRowBacklog {
    /** Sorts before every folder. */
    static final String ALL_FOLDERS = "";

    private final Deque<HistoryFile> unassigned = new ArrayDeque<>();
    private final Map<Integer, HistoryFile> filesByReader = new HashMap<>();

    /** {@code firstFolder} is null if no row is left to write. */
    HBaseRowBacklog(List<HistoryFile> history, @Nullable String firstFolder) {
        if (firstFolder != null) {
            history.stream()
                    .filter(file -> file.entityType() == EntityType.EVENT
                            && file.folder().compareTo(firstFolder) >= 0)
                    .sorted(Comparator.comparing(HistoryFile::folder))
                    .forEach(unassigned::add);
        }
    }

    boolean isEmpty() {
        return unassigned.isEmpty() && filesByReader.isEmpty();
    }

    /** Returns null once every file has been read. */
    @Nullable
    String firstFolder() {
        return Stream.concat(
                        filesByReader.values().stream(), unassigned.stream().limit(1))
                .map(HistoryFile::folder)
                .min(Comparator.naturalOrder())
                .orElse(null);
    }

    boolean isReadBy(int reader) {
        return filesByReader.containsKey(reader);
    }

    /** Returns the reader's next file, or empty if every file has been assigned. */
    Optional<HistoryFile> assignTo(int reader) {
        Optional<HistoryFile> next = Optional.ofNullable(unassigned.poll());
        next.ifPresent(file -> filesByReader.put(reader, file));
        return next;
    }

    void markRead(int reader) {
        filesByReader.remove(reader);
    }
}
