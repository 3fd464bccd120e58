package dev.openrec.ingest.importing;

import dev.openrec.core.ProgressListener;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.log.ImportFileRemoval;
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
public record ImportUndoPlan(
        List<PreviousImport> imports, List<String> history, int sharedFiles, List<String> rejected) {
    /** {@code all} are the data folder's imports, the chosen ones among them. */
    static ImportUndoPlan of(List<PreviousImport> chosen, List<PreviousImport> all) {
        Set<String> history = new TreeSet<>();
        Set<String> rejected = new TreeSet<>();
        Set<String> ids = new HashSet<>();
        for (PreviousImport undone : chosen) {
            history.addAll(undone.history());
            rejected.addAll(undone.rejected());
            ids.add(undone.id());
        }
        int written = history.size();
        all.stream().filter(other -> !ids.contains(other.id())).forEach(other -> {
            other.history().forEach(history::remove);
            other.rejected().forEach(rejected::remove);
        });
        return new ImportUndoPlan(chosen, List.copyOf(history), written - history.size(), List.copyOf(rejected));
    }

    /** Removes the receipts last, so that a killed run can be repeated. */
    void apply(JobWorkspace workspace, ProgressListener progress) throws IOException {
        if (!history.isEmpty()) {
            ImportFileRemoval.run(workspace, history, progress);
        }
        for (String name : rejected) {
            workspace.data().rejected().resolve(name).deleteRecursively();
        }
        for (PreviousImport undone : imports) {
            for (FileLocation receipt : undone.records().keySet()) {
                receipt.deleteRecursively();
            }
        }
    }
}
