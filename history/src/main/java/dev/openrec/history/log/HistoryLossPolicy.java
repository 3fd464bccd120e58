package dev.openrec.history.log;

import dev.openrec.core.ProgressListener;
import dev.openrec.history.folder.JobWorkspace;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a job does about history's inventory.
 *
 * @param acceptLoss whether it goes on although files are gone, shorter or changed
 * @param dryRun whether it leaves the inventory as it is
 */
public record HistoryLossPolicy(boolean acceptLoss, boolean dryRun) {
    /** Lists history, and fails if it has a loss that is not accepted. Without a workspace nothing is recorded. */
    public HistoryLossCheck check(
            HistoryInventory inventory,
            Function<List<HistoryFile>, Collection<HistoryFile>> toBeRead,
            @Nullable JobWorkspace workspace,
            ProgressListener progress)
            throws IOException {
        return apply(inventory.check(), toBeRead, workspace, progress);
    }

    /** As {@link #check}, for a listing that has just been made. */
    public HistoryLossCheck apply(
            HistoryLossCheck listed,
            Function<List<HistoryFile>, Collection<HistoryFile>> toBeRead,
            @Nullable JobWorkspace workspace,
            ProgressListener progress)
            throws IOException {
        HistoryLossCheck check = listed;
        if (workspace == null || dryRun) {
            if (!acceptLoss) {
                return check.failOnLoss();
            }
            check.losses().forEach(loss -> progress.note("This loss would be accepted. " + loss));
            return check;
        }
        if (acceptLoss) {
            check.acceptLosses(workspace, progress);
            check = check.recheck();
        } else {
            check.verifyContents(toBeRead.apply(check.failOnLoss().files()));
        }
        check.record(workspace);
        return check;
    }
}
