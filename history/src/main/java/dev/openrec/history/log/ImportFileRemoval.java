package dev.openrec.history.log;

import dev.openrec.core.ProgressListener;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.serving.ImportUndoTombstones;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.TextLine;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.JobWorkspace;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.hadoop.io.IOUtils;

/**
 * Takes an import's files out of history. It first adds a {@link ImportUndoTombstones} for each of their messages. It then notes in the inventory which
 * files it is removing, which stops every other job, removes them, and begins a new epoch. A killed run is completed by running it again.
 */
public final class ImportFileRemoval {
    private final JobWorkspace workspace;
    private final FileLocation history;
    private final HistoryInventory inventory;
    private final Set<String> paths;

    /** How many history files were removed, and how many messages they held. */
    public record Report(int files, long messages) {}

    private ImportFileRemoval(JobWorkspace workspace, List<String> paths) {
        this.workspace = workspace;
        this.history = workspace.data().history();
        this.inventory = HistoryInventory.of(workspace.data());
        this.paths = Set.copyOf(paths);
    }

    /**
     * Waits for any batch job, since that may be reading the files.
     *
     * @param workspace an import's
     * @param paths of the files as the import wrote them, relative to the history folder; a merged file may hold them now
     */
    public static Report run(JobWorkspace workspace, List<String> paths, ProgressListener progress) throws IOException {
        DataFolder data = workspace.data();
        try (JobWorkspace batchTurn = JobWorkspace.open(
                data, JobWorkspace.JobKind.BATCH, JobWorkspace.whenBatchJobRuns(data, true, progress), progress)) {
            return new ImportFileRemoval(workspace, paths).run();
        }
    }

    private Report run() throws IOException {
        List<CompactionLineage> holders = holders();
        if (inventory.head().removing().isEmpty()) {
            if (holders.isEmpty()) {
                return new Report(0, 0);
            }
            inventory
                    .check()
                    .verifyContents(
                            holders.stream().map(CompactionLineage::file).toList())
                    .record(workspace);
        }
        Report report = writeWithdrawals(holders);

        HistoryInventoryStore.Head head = inventory.head();
        Set<String> removing = new TreeSet<>(head.removing());
        holders.stream().flatMap(CompactionLineage::files).forEach(file -> removing.add(file.path()));
        inventory
                .store()
                .writeHead(
                        workspace,
                        new HistoryInventoryStore.Head(
                                HistoryInventoryStore.FORMAT, head.epoch(), List.copyOf(removing)));
        // Removing a merged file uncovers the sources that compaction has not deleted yet.
        for (; !holders.isEmpty(); holders = holders()) {
            for (CompactionLineage holder : holders) {
                remove(holder);
            }
        }
        Map<String, HistoryInventoryEntry> entries =
                inventory.store().read(head.epoch()).entries();
        entries.keySet().removeAll(removing);
        inventory.store().beginNextEpoch(workspace, head.epoch(), entries.values());
        inventory.check().record(workspace);
        return report;
    }

    /** Returns the listed files that are, or hold, one of the import's. */
    private List<CompactionLineage> holders() throws IOException {
        Set<String> folders = paths.stream()
                .map(path -> path.substring(0, path.lastIndexOf('/')))
                .collect(Collectors.toSet());
        List<CompactionLineage> holders = new ArrayList<>();
        for (HistoryFile file : HistoryListing.filesIn(history)) {
            CompactionLineage lineage = folders.contains(file.folder())
                    ? CompactionLineage.of(history, file)
                    : CompactionLineage.unmerged(file);
            if (lineage.originals().anyMatch(this::isOfImport)) {
                holders.add(lineage);
            }
        }
        return holders;
    }

    private Report writeWithdrawals(List<CompactionLineage> holders) throws IOException {
        HistoryAppender batch = new HistoryAppender(workspace, "undo");
        long messages = 0;
        for (CompactionLineage holder : holders) {
            HistoryFile file = holder.file();
            Set<HistoryFile> others =
                    holder.originals().filter(part -> !isOfImport(part)).collect(Collectors.toSet());
            for (HistoryFileSlice slice : holder.slicesNotIn(others::contains, history)) {
                try (HistorySliceReader lines = new HistorySliceReader(slice)) {
                    for (TextLine line = lines.nextLine(); line != null; line = lines.nextLine()) {
                        try {
                            batch.add(
                                    file.entityType(),
                                    file.day().orElse(LocalDate.EPOCH),
                                    ImportUndoTombstones.of(Message.parse(line.bytes(), file.entityType()))
                                            .line());
                            messages++;
                        } catch (RejectionException junk) {
                            // A line that is not a message has changed no store.
                        }
                    }
                }
            }
        }
        batch.commit();
        return new Report(
                (int) holders.stream()
                        .flatMap(CompactionLineage::originals)
                        .filter(this::isOfImport)
                        .distinct()
                        .count(),
                messages);
    }

    /** A merged file is first split into the other files that it holds, under their own names. */
    private void remove(CompactionLineage holder) throws IOException {
        FileLocation file = history.resolve(holder.file().path());
        if (!holder.parts().isEmpty()) {
            try (InputStream in = file.open()) {
                split(holder, in);
            }
        }
        workspace.checkLeaseHeld();
        file.deleteRecursively();
        MergedFileManifest.pending(file.parent(), file.name()).deleteRecursively();
        MergedFileManifest.completed(file.parent(), file.name()).deleteRecursively();
        file.parent().sync();
    }

    private void split(CompactionLineage part, InputStream in) throws IOException {
        for (CompactionLineage inner : part.parts()) {
            split(inner, in);
        }
        if (!part.parts().isEmpty()) {
            return;
        }
        FileLocation target = history.resolve(part.file().path());
        if (isOfImport(part.file()) || target.exists()) {
            in.skipNBytes(part.length());
            return;
        }
        FileLocation staged = workspace.staging().resolve(UUID.randomUUID().toString());
        try (OutputStream out = staged.create()) {
            IOUtils.copyBytes(in, out, part.length(), false);
        }
        staged.sync();
        staged.moveTo(target);
    }

    private boolean isOfImport(HistoryFile file) {
        return paths.contains(file.path());
    }
}
