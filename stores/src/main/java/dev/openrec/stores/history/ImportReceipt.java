package dev.openrec.stores.history;

import dev.openrec.stores.files.Location;
import dev.openrec.stores.files.StoredJson;
import dev.openrec.stores.folder.StagedFile;
import dev.openrec.stores.folder.Workspace;
import java.io.IOException;
import java.util.List;

/**
 * Says which of history's files an import made from which of a user's. It is stored before they are.
 *
 * @param history relative to the history folder
 */
public record ImportReceipt(int format, List<ImportedFile> files, List<String> history) {
    static final int FORMAT = 1;

    /** Storing the same one again changes nothing. */
    public static void store(Workspace workspace, List<ImportedFile> files, HistoryBatch batch) throws IOException {
        List<String> history = batch.finish().stream()
                .map(part -> part.folder() + "/" + new Location(part.file().target()).name())
                .toList();
        StagedFile receipt = new StagedFile(workspace, workspace.data().imports(), "import-");
        receipt.addLine(StoredJson.write(new ImportReceipt(FORMAT, files, history)));
        receipt.publish();
    }
}
