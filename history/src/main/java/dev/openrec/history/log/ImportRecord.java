package dev.openrec.history.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.Digests;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.StoredJson;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.folder.StagedJsonLinesFile;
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
public record ImportRecord(
        int format,
        List<ImportedFile> files,
        List<String> history,
        @Nullable String rejected) {
    static final int FORMAT = 1;
    private static final int ID_LENGTH = 12;

    public ImportRecord {
        files = List.copyOf(files);
        history = List.copyOf(history);
    }

    /** Storing the same one again changes nothing. */
    public static ImportRecord store(
            JobWorkspace workspace, List<ImportedFile> files, HistoryAppender batch, @Nullable FileLocation rejected)
            throws IOException {
        List<String> history = batch.finish().stream()
                .map(part -> part.folder() + "/" + new FileLocation(part.file().target()).name())
                .toList();
        ImportRecord receipt = new ImportRecord(FORMAT, files, history, rejected == null ? null : rejected.name());
        StagedJsonLinesFile staged =
                new StagedJsonLinesFile(workspace, workspace.data().imports(), "import-");
        staged.addLine(StoredJson.write(receipt));
        staged.commit();
        return receipt;
    }

    /** Returns each receipt under its place. One that cannot be read is noted and skipped, so that it stops no job. */
    public static Map<FileLocation, ImportRecord> allIn(DataFolder data, ProgressListener progress) throws IOException {
        Map<FileLocation, ImportRecord> receipts = new LinkedHashMap<>();
        for (String name : data.imports().visibleNames()) {
            FileLocation place = data.imports().resolve(name);
            try {
                receipts.put(place, StoredJson.read(place.readAll(), ImportRecord.class, FORMAT));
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
