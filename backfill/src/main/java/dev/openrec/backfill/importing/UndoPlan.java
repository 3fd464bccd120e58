package dev.openrec.backfill.importing;

import dev.openrec.core.Progress;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.folder.Workspace;
import dev.openrec.stores.history.ImportUndo;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * What taking imports back out removes. Files are named by their content, so another import may list the same one. Such a file
 * stays.
 *
 * @param history the paths to remove, relative to the history folder
 * @param sharedFiles how many history files stay because another import has them too
 * @param rejected the names of the files of rejected records to remove
 */
public record UndoPlan(List<EarlierImport> imports, List<String> history, int sharedFiles, List<String> rejected) {
    /** {@code all} are the data folder's imports, the chosen ones among them. */
    static UndoPlan of(List<EarlierImport> chosen, List<EarlierImport> all) {
        Set<String> history = new TreeSet<>();
        Set<String> rejected = new TreeSet<>();
        Set<String> ids = new HashSet<>();
        for (EarlierImport undone : chosen) {
            history.addAll(undone.history());
            rejected.addAll(undone.rejected());
            ids.add(undone.id());
        }
        int written = history.size();
        all.stream().filter(other -> !ids.contains(other.id())).forEach(other -> {
            other.history().forEach(history::remove);
            other.rejected().forEach(rejected::remove);
        });
        return new UndoPlan(chosen, List.copyOf(history), written - history.size(), List.copyOf(rejected));
    }

    /** Removes the receipts last, so that a killed run can be repeated. */
    void apply(Workspace workspace, Progress progress) throws IOException {
        if (!history.isEmpty()) {
            ImportUndo.run(workspace, history, progress);
        }
        for (String name : rejected) {
            workspace.data().rejected().resolve(name).deleteAll();
        }
        for (EarlierImport undone : imports) {
            for (Location receipt : undone.receipts().keySet()) {
                receipt.deleteAll();
            }
        }
    }
}
