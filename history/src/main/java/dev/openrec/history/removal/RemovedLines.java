package dev.openrec.history.removal;

import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.retention.ErasedUsers;
import dev.openrec.history.files.TextLine;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.HistoryFileSlice;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.history.log.HistorySliceReader;
import dev.openrec.history.log.LineRanges;
import dev.openrec.history.task.TaskRunner;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The lines of history's files that a {@link RemovalFilter} removes. */
public final class RemovedLines implements Serializable {
    private static final long BYTES_PER_TASK = 32 << 20;

    private final Map<HistoryFile, LineRanges> ranges = new LinkedHashMap<>();
    private final Set<HistoryFile> filesWithOtherLines = new HashSet<>();
    private final Map<String, Long> junk = new TreeMap<>();
    private final Set<Long> uncoveredMutations = new HashSet<>();
    private final Set<String> usersFound = new HashSet<>();
    private long lines;

    private RemovedLines() {}

    /** Reads every line of the listed files. */
    public static RemovedLines in(HistoryListing history, RemovalFilter filter, TaskRunner runner) {
        List<ArrayList<HistoryFileSlice>> tasks =
                HistoryFileSlice.groupIntoTasks(history.slices(), BYTES_PER_TASK).stream()
                        .filter(slices -> !slices.isEmpty())
                        .map(ArrayList::new)
                        .toList();
        RemovedLines all = new RemovedLines();
        runner.run("Searching history", tasks, (slices, scratch) -> {
                    RemovedLines found = new RemovedLines();
                    slices.forEach(slice -> found.search(slice, filter));
                    return found;
                })
                .forEach(all::addAll);
        return all;
    }

    /** Adds the result for other files, or for later parts of the same files. */
    public void addAll(RemovedLines later) {
        later.ranges.forEach((file, more) -> rangesOf(file).addAll(more));
        filesWithOtherLines.addAll(later.filesWithOtherLines);
        later.junk.forEach((reason, count) -> junk.merge(reason, count, Long::sum));
        uncoveredMutations.addAll(later.uncoveredMutations);
        usersFound.addAll(later.usersFound);
        lines += later.lines;
    }

    public long lines() {
        return lines;
    }

    public long bytes() {
        return ranges.values().stream()
                .mapToLong(ofFile -> ofFile.bytesBefore(Long.MAX_VALUE))
                .sum();
    }

    /** Has an entry for each file that loses a line. */
    public Map<HistoryFile, LineRanges> byFile() {
        return ranges;
    }

    public boolean keepsLinesOf(HistoryFile file) {
        return filesWithOtherLines.contains(file);
    }

    /** Counts, by reason, the lines that were junk before the removal. */
    public Map<String, Long> junk() {
        return junk;
    }

    /** Returns the hashes of an erasure's mutations that the list of erased users must name one by one. */
    public Set<Long> uncoveredMutations() {
        return uncoveredMutations;
    }

    /** Returns the users of an erasure who have a line. */
    public Set<String> usersFound() {
        return usersFound;
    }

    private void search(HistoryFileSlice slice, RemovalFilter filter) {
        boolean keepsLines = false;
        try (HistorySliceReader reader = new HistorySliceReader(slice)) {
            for (TextLine line = reader.nextLine(); line != null; line = reader.nextLine()) {
                if (judge(line.bytes(), slice, filter)) {
                    rangesOf(slice.file()).add(reader.lineStart(), reader.lineEnd());
                    lines++;
                } else {
                    keepsLines = true;
                }
            }
        }
        if (keepsLines) {
            filesWithOtherLines.add(slice.file());
        }
    }

    /** Returns whether the line is removed, and records what it was. */
    private boolean judge(byte[] line, HistoryFileSlice slice, RemovalFilter filter) {
        Mutation mutation;
        try {
            mutation = Message.parse(line, slice.entityType()).mutation();
        } catch (RejectionException invalid) {
            boolean removed = filter.removesJunk(line, slice.file());
            countJunk(removed ? invalid.reason() : null);
            return removed;
        }
        if (!filter.removes(mutation)) {
            return false;
        }
        countJunk(slice.exclusions().reasonFor(mutation));
        String user = ErasedUsers.userOf(mutation);
        if (filter instanceof RemovalFilter.Erasure erasure
                && user != null
                && erasure.users().contains(user)) {
            usersFound.add(user);
            ErasedUsers erased = erasure.exclusions().erased();
            if (!erased.covers(mutation)) {
                uncoveredMutations.add(erased.hashOf(mutation));
            }
        }
        return true;
    }

    private void countJunk(RejectionException.@Nullable Reason reason) {
        if (reason != null) {
            junk.merge(reason.toString(), 1L, Long::sum);
        }
    }

    private LineRanges rangesOf(HistoryFile file) {
        return ranges.computeIfAbsent(file, absent -> new LineRanges());
    }
}
