package dev.openrec.stores.history;

import dev.openrec.stores.files.Location;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FileStatus;

/**
 * Finds the history files that have appeared or changed. A folder of files is listed again only if its modification
 * time has moved, or if its last two listings differed, as they do while a file is being copied in.
 */
public final class HistoryWatch {
    private final Location history;
    private Map<String, Seen> folders = new HashMap<>();

    private record Seen(long modifiedMillis, long digest, boolean settled) {}

    public HistoryWatch(Location history) {
        this.history = history;
    }

    /** Every file the first time; after that, at least those that are new or changed. */
    public List<HistoryFile> changes() throws IOException {
        Map<String, Seen> seen = new HashMap<>();
        List<HistoryFile> changes = new ArrayList<>();
        for (FileStatus table : History.tablesIn(history)) {
            look(table.getPath().getName(), table, seen, changes);
        }
        folders = seen;
        return changes;
    }

    private void look(String folder, FileStatus status, Map<String, Seen> seen, List<HistoryFile> changes)
            throws IOException {
        Seen before = folders.get(folder);
        boolean untouched = before != null && before.modifiedMillis() == status.getModificationTime();
        if (before != null && untouched && before.settled()) {
            seen.put(folder, before);
            return;
        }
        boolean onlyFiles = true;
        long digest = 0;
        for (FileStatus entry : History.finishedIn(history.resolve(folder))) {
            if (entry.isDirectory()) {
                onlyFiles = false;
                look(folder + "/" + entry.getPath().getName(), entry, seen, changes);
            } else {
                changes.add(HistoryFile.in(folder, entry));
                digest = 31 * (31 * digest + entry.getLen()) + entry.getModificationTime();
            }
        }
        boolean same = before != null && untouched && before.digest() == digest;
        seen.put(folder, new Seen(status.getModificationTime(), digest, onlyFiles && same));
    }
}
