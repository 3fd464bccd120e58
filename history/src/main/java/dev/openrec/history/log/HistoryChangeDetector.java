package dev.openrec.history.log;

import dev.openrec.history.files.FileLocation;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.fs.FileStatus;

/**
 * Finds what has changed in history since the last look, without listing all of it each time. A folder is listed if its modification
 * time has moved, or if one of its files has changed in the last hour, since a file that is being copied in grows without moving that time. The
 * other folders are listed in turn, a few at each look.
 */
public final class HistoryChangeDetector {
    private static final Duration ACTIVE = Duration.ofHours(1);
    private static final int QUIET_FILES_PER_POLL = 1000;

    private final FileLocation history;
    private final Map<String, FolderState> folders = new HashMap<>();
    private long polls;

    /** {@code altered} are the files that are not as they were, and {@code anyGone} is whether any has vanished. */
    public record Changes(List<HistoryFile> added, List<HistoryFile> altered, boolean anyGone) {}

    private static final class FolderState {
        Map<String, HistoryFile> files = new HashMap<>();
        long modifiedMillis = -1;
        long activeMillis;
        long listedAtPoll;
    }

    /** Begins from a listing of all of history. */
    public HistoryChangeDetector(FileLocation history, List<HistoryFile> listed) {
        this.history = history;
        markSeen(listed);
    }

    /** Takes files as seen, so that they are not reported. */
    public void markSeen(List<HistoryFile> files) {
        for (HistoryFile file : files) {
            FolderState folder = folders.computeIfAbsent(file.folder(), absent -> new FolderState());
            folder.files.put(file.path(), file);
            folder.activeMillis = Math.max(folder.activeMillis, file.modifiedMillis());
        }
    }

    /** Lists the folders that are likely to have changed, and those whose turn it is. */
    public Changes poll(Instant now) throws IOException {
        Set<String> due = new HashSet<>();
        long quietFiles = 0;
        List<Map.Entry<String, FolderState>> longestUnlistedFirst = new ArrayList<>(folders.entrySet());
        longestUnlistedFirst.sort(Comparator.comparingLong(folder -> folder.getValue().listedAtPoll));
        for (Map.Entry<String, FolderState> folder : longestUnlistedFirst) {
            if (folder.getValue().activeMillis > now.minus(ACTIVE).toEpochMilli()) {
                due.add(folder.getKey());
            } else if (quietFiles < QUIET_FILES_PER_POLL) {
                due.add(folder.getKey());
                quietFiles += folder.getValue().files.size();
            }
        }
        return new Poll(due, now).run();
    }

    /** Lists every folder. */
    public Changes pollAll(Instant now) throws IOException {
        return new Poll(Set.copyOf(folders.keySet()), now).run();
    }

    /** One pass over the folders. The watch takes what it has found only once the pass is whole, so a failure loses no change. */
    private final class Poll {
        private final Set<String> due;
        private final Instant now;
        private final Map<String, FolderState> found = new HashMap<>();
        private final List<HistoryFile> added = new ArrayList<>();
        private final List<HistoryFile> altered = new ArrayList<>();
        private boolean anyGone;

        Poll(Set<String> due, Instant now) {
            this.due = due;
            this.now = now;
        }

        Changes run() throws IOException {
            polls++;
            for (FileStatus table : HistoryListing.tablesIn(history)) {
                visit(table.getPath().getName(), table);
            }
            anyGone |= folders.entrySet().stream()
                    .anyMatch(folder -> !found.containsKey(folder.getKey())
                            && !folder.getValue().files.isEmpty());
            folders.clear();
            folders.putAll(found);
            return new Changes(added, altered, anyGone);
        }

        private void visit(String path, FileStatus status) throws IOException {
            FolderState before = folders.getOrDefault(path, new FolderState());
            if (before.modifiedMillis == status.getModificationTime() && !due.contains(path)) {
                found.put(path, before);
                return;
            }
            FolderState folder = new FolderState();
            folder.modifiedMillis = status.getModificationTime();
            folder.listedAtPoll = polls;
            for (FileStatus entry : HistoryListing.finishedIn(history.resolve(path))) {
                if (entry.isDirectory()) {
                    // A change below does not move this folder's time, so it is listed at every look.
                    folder.modifiedMillis = -1;
                    visit(path + "/" + entry.getPath().getName(), entry);
                    continue;
                }
                HistoryFile file = HistoryFile.in(path, entry);
                folder.files.put(file.path(), file);
                HistoryFile was = before.files.get(file.path());
                if (!file.equals(was)) {
                    (was == null ? added : altered).add(file);
                }
            }
            anyGone |= !folder.files.keySet().containsAll(before.files.keySet());
            folder.activeMillis = folder.files.equals(before.files) ? before.activeMillis : now.toEpochMilli();
            found.put(path, folder);
        }
    }
}
