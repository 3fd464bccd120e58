package dev.openrec.stores.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.Digests;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.Progress;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.files.StoredJson;
import dev.openrec.stores.folder.DataFolder;
import dev.openrec.stores.folder.StagedFile;
import dev.openrec.stores.folder.Workspace;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Says which of history's files an import made from which of a user's. It is stored before they are.
 *
 * @param history relative to the history folder
 * @param rejected the name of the import's file of rejected records; null if it has none, and in receipts of 0.1.0
 */
public record ImportReceipt(
        int format,
        List<ImportedFile> files,
        List<String> history,
        @Nullable String rejected) {
    static final int FORMAT = 1;
    private static final int ID_LENGTH = 12;

    public ImportReceipt {
        files = List.copyOf(files);
        history = List.copyOf(history);
    }

    /** Storing the same one again changes nothing. */
    public static ImportReceipt store(
            Workspace workspace, List<ImportedFile> files, HistoryBatch batch, @Nullable Location rejected)
            throws IOException {
        List<String> history = batch.finish().stream()
                .map(part -> part.folder() + "/" + new Location(part.file().target()).name())
                .toList();
        ImportReceipt receipt = new ImportReceipt(FORMAT, files, history, rejected == null ? null : rejected.name());
        StagedFile staged = new StagedFile(workspace, workspace.data().imports(), "import-");
        staged.addLine(StoredJson.write(receipt));
        staged.publish();
        return receipt;
    }

    /** Returns each receipt under its place. One that cannot be read is noted and skipped, so that it stops no job. */
    public static Map<Location, ImportReceipt> allIn(DataFolder data, Progress progress) throws IOException {
        Map<Location, ImportReceipt> receipts = new LinkedHashMap<>();
        for (String name : data.imports().names()) {
            Location place = data.imports().resolve(name);
            try {
                receipts.put(place, StoredJson.read(place.readAll(), ImportReceipt.class, FORMAT));
            } catch (IOException | RuntimeException e) {
                progress.note(OpenrecException.because("Skipping the import receipt " + place, e)
                                .getMessage() + ".");
            }
        }
        return receipts;
    }

    /** Names the import by what it wrote, so a repeat of it has the same id, even from a renamed file. */
    public String id() {
        return Digests.sha256Of(String.join("\n", history).getBytes(UTF_8)).substring(0, ID_LENGTH);
    }
}
