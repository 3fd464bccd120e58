package dev.openrec.stores.history;

import dev.openrec.core.Progress;
import dev.openrec.stores.folder.Workspace;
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
public record LossPolicy(boolean acceptLoss, boolean dryRun) {
    /** Lists history, and fails if it has a loss that is not accepted. Without a workspace nothing is recorded. */
    public HistoryCheck check(
            HistoryInventory inventory,
            Function<List<HistoryFile>, Collection<HistoryFile>> toBeRead,
            @Nullable Workspace workspace,
            Progress progress)
            throws IOException {
        return apply(inventory.check(), toBeRead, workspace, progress);
    }

    /** As {@link #check}, for a listing that has just been made. */
    public HistoryCheck apply(
            HistoryCheck listed,
            Function<List<HistoryFile>, Collection<HistoryFile>> toBeRead,
            @Nullable Workspace workspace,
            Progress progress)
            throws IOException {
        HistoryCheck check = listed;
        if (workspace == null || dryRun) {
            if (!acceptLoss) {
                return check.failOnLoss();
            }
            check.losses().forEach(loss -> progress.note("This loss would be accepted. " + loss));
            return check;
        }
        if (acceptLoss) {
            check.acceptLosses(workspace, progress);
            check = check.again();
        } else {
            check.verifyContents(toBeRead.apply(check.failOnLoss().files()));
        }
        check.record(workspace);
        return check;
    }
}
