package dev.openrec.history.log;

import dev.openrec.core.ProgressListener;
import dev.openrec.history.folder.JobWorkspace;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a job does when a recorded history file is gone, shorter or changed. */
public enum HistoryLossPolicy {
    FAIL,
    /** Continue if the job has already read every lost file. The loss stays unresolved for other jobs. */
    FAIL_UNLESS_KNOWN,
    ACCEPT;

    /**
     * Applies the policy to a check, and records new files in the inventory. Returns the check that the job should use.
     *
     * @param toBeRead selects the files that the job has yet to read, whose checksums are then verified
     * @param workspace null for a dry run, which records nothing
     */
    public HistoryLossCheck apply(
            HistoryLossCheck check,
            Function<List<HistoryFile>, Collection<HistoryFile>> toBeRead,
            @Nullable JobWorkspace workspace,
            ProgressListener progress)
            throws IOException {
        if (this == FAIL_UNLESS_KNOWN
                && !check.losses().isEmpty()
                && toBeRead.apply(check.lostFiles()).isEmpty()) {
            return check;
        }
        if (this != ACCEPT) {
            check.failOnLoss();
        }
        if (workspace == null) {
            check.losses().forEach(loss -> progress.note("This loss would be accepted. " + loss));
            return check;
        }
        HistoryLossCheck passed = this == ACCEPT
                ? check.acceptLosses(workspace, progress)
                : check.verifyContents(toBeRead.apply(check.files()));
        passed.record(workspace);
        return passed;
    }
}
