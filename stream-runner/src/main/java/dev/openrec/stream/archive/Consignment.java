package dev.openrec.stream.archive;

import dev.openrec.stores.files.StoredJson;
import dev.openrec.stores.folder.DataFolder;
import dev.openrec.stores.folder.RejectedRecord;
import dev.openrec.stores.folder.StagedFile;
import dev.openrec.stores.folder.Workspace;
import dev.openrec.stores.history.HistoryBatch;
import dev.openrec.stores.history.HistoryFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Arrivals that are durable in a workspace, and have yet to be renamed into place. Another process may do that.
 *
 * @param lines of history
 * @param rejectedByReason how many records the rejected files hold
 */
public record Consignment(
        List<HistoryBatch.Part> history,
        List<StagedFile.Finished> rejected,
        long lines,
        Map<String, Long> rejectedByReason) {
    public static final Consignment NONE = new Consignment(List.of(), List.of(), 0, Map.of());

    public static Consignment of(Arrivals arrivals, Workspace workspace, DataFolder data) throws IOException {
        HistoryBatch batch = new HistoryBatch(workspace, data, HistoryBatch.STREAM);
        for (Map.Entry<Arrivals.Day, List<byte[]>> day : arrivals.lines().entrySet()) {
            for (byte[] line : day.getValue()) {
                batch.add(day.getKey().type(), day.getKey().date(), line);
            }
        }
        List<StagedFile.Finished> rejected = new ArrayList<>();
        if (!arrivals.rejected().isEmpty()) {
            StagedFile file = new StagedFile(workspace, data.rejected(), HistoryBatch.STREAM + "-");
            for (RejectedRecord record : arrivals.rejected()) {
                file.addLine(StoredJson.write(record));
            }
            rejected.add(file.finish());
        }
        return new Consignment(batch.finish(), rejected, arrivals.lineCount(), arrivals.rejectedByReason());
    }

    public Consignment plus(Consignment more) {
        Map<String, Long> byReason = new TreeMap<>(rejectedByReason);
        more.rejectedByReason.forEach((reason, count) -> byReason.merge(reason, count, Long::sum));
        return new Consignment(
                Stream.concat(history.stream(), more.history.stream()).toList(),
                Stream.concat(rejected.stream(), more.rejected.stream()).toList(),
                lines + more.lines,
                byReason);
    }

    List<HistoryFile> publish() throws IOException {
        List<HistoryFile> files = new ArrayList<>();
        for (HistoryBatch.Part part : history) {
            part.file().publish();
            files.add(part.published());
        }
        for (StagedFile.Finished file : rejected) {
            file.publish();
        }
        return files;
    }
}
