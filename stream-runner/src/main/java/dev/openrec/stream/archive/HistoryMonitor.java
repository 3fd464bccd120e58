package dev.openrec.stream.archive;

import dev.openrec.stores.folder.Workspace;
import dev.openrec.stores.history.HistoryCheck;
import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stores.history.HistoryInventory;
import dev.openrec.stores.history.HistoryWatch;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * Follows history for a running stream, and keeps its inventory. A loss does not stop the stream, whose state still has the lost
 * records: it is reported until the files are back or the loss is accepted.
 */
final class HistoryMonitor {
    private final HistoryInventory inventory;
    private final HistoryWatch watch;
    private final long epoch;
    private List<String> problems;

    HistoryMonitor(HistoryInventory inventory, HistoryCheck check) {
        this.inventory = inventory;
        this.watch = new HistoryWatch(inventory.history(), check.files());
        this.epoch = check.epoch();
        this.problems = check.problem().stream().toList();
    }

    /** Takes files that the stream has written itself. */
    void know(List<HistoryFile> written) {
        watch.know(written);
    }

    List<HistoryFile> recentChanges(Workspace workspace) throws IOException {
        return record(watch.look(Instant.now()), workspace);
    }

    List<HistoryFile> allChanges(Workspace workspace) throws IOException {
        return record(watch.lookAtAll(Instant.now()), workspace);
    }

    List<String> problems() {
        return problems;
    }

    private List<HistoryFile> record(HistoryWatch.Changes changes, Workspace workspace) throws IOException {
        List<HistoryFile> toRead = new ArrayList<>(changes.added());
        toRead.addAll(changes.altered());
        if (changes.anyGone() || !changes.altered().isEmpty() || (!problems.isEmpty() && !toRead.isEmpty())) {
            HistoryCheck check = inventory.check();
            toRead.removeIf(check::isLost);
            if (check.losses().isEmpty()) {
                check.record(workspace);
            }
            problems = check.problem().stream().toList();
        } else {
            inventory.add(workspace, toRead);
        }
        if (inventory.epoch() != epoch) {
            throw new HistoryEpochChangedException();
        }
        return toRead;
    }
}
