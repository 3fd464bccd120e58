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
 * Lists the files that undoing some imports removes. Files are named by their content, so two imports can share a file.
 * A file that another import also wrote is kept.
 *
 * @param history the history files to remove, relative to the history folder
 * @param sharedFiles how many history files are kept because another import also wrote them
 * @param rejected the names of the files of rejected records to remove
 */
public record ImportUndoPlan(
        List<PreviousImport> imports, List<String> history, int sharedFiles, List<String> rejected) {
    /** {@code all} are all the data folder's imports, including the chosen ones. */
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

    /** Removes the import records last, so that a killed run can be repeated. */
    void apply(JobWorkspace workspace, ProgressListener progress) throws IOException {
        if (!history.isEmpty()) {
            ImportFileRemoval.run(workspace, history, progress);
        }
        for (String name : rejected) {
            workspace.data().rejected().resolve(name).deleteRecursively();
        }
        for (PreviousImport undone : imports) {
            for (FileLocation record : undone.records().keySet()) {
                record.deleteRecursively();
            }
        }
    }
}
