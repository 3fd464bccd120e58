package dev.openrec.stores.history;

import dev.openrec.core.Progress;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Rejection;
import dev.openrec.core.serving.Withdrawal;
import dev.openrec.stores.files.Line;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.folder.DataFolder;
import dev.openrec.stores.folder.Workspace;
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
 * Takes an import's files out of history. It first adds a {@link Withdrawal} for each of their messages. It then notes in the inventory which
 * files it is removing, which stops every other job, removes them, and begins a new epoch. A killed run is completed by running it again.
 */
public final class ImportUndo {
    private final Workspace workspace;
    private final Location history;
    private final HistoryInventory inventory;
    private final Set<String> paths;

    /** How many history files were removed, and how many messages they held. */
    public record Report(int files, long messages) {}

    private ImportUndo(Workspace workspace, List<String> paths) {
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
    public static Report run(Workspace workspace, List<String> paths, Progress progress) throws IOException {
        DataFolder data = workspace.data();
        try (Workspace batchTurn =
                Workspace.open(data, Workspace.Job.BATCH, Workspace.batchQueue(data, true, progress), progress)) {
            return new ImportUndo(workspace, paths).run();
        }
    }

    private Report run() throws IOException {
        List<Lineage> holders = holders();
        if (inventory.head().removing().isEmpty()) {
            if (holders.isEmpty()) {
                return new Report(0, 0);
            }
            inventory
                    .check()
                    .verifyContents(holders.stream().map(Lineage::file).toList())
                    .record(workspace);
        }
        Report report = writeWithdrawals(holders);

        InventoryStore.Head head = inventory.head();
        Set<String> removing = new TreeSet<>(head.removing());
        holders.stream().flatMap(Lineage::files).forEach(file -> removing.add(file.path()));
        inventory
                .store()
                .writeHead(
                        workspace, new InventoryStore.Head(InventoryStore.FORMAT, head.epoch(), List.copyOf(removing)));
        // Removing a merged file uncovers the sources that compaction has not deleted yet.
        for (; !holders.isEmpty(); holders = holders()) {
            for (Lineage holder : holders) {
                remove(holder);
            }
        }
        Map<String, InventoryEntry> entries =
                inventory.store().read(head.epoch()).entries();
        entries.keySet().removeAll(removing);
        inventory.store().beginNextEpoch(workspace, head.epoch(), entries.values());
        inventory.check().record(workspace);
        return report;
    }

    /** Returns the listed files that are, or hold, one of the import's. */
    private List<Lineage> holders() throws IOException {
        Set<String> folders = paths.stream()
                .map(path -> path.substring(0, path.lastIndexOf('/')))
                .collect(Collectors.toSet());
        List<Lineage> holders = new ArrayList<>();
        for (HistoryFile file : History.filesIn(history)) {
            Lineage lineage = folders.contains(file.folder()) ? Lineage.of(history, file) : Lineage.plain(file);
            if (lineage.originals().anyMatch(this::isOfImport)) {
                holders.add(lineage);
            }
        }
        return holders;
    }

    private Report writeWithdrawals(List<Lineage> holders) throws IOException {
        HistoryBatch batch = new HistoryBatch(workspace, workspace.data(), "undo");
        long messages = 0;
        for (Lineage holder : holders) {
            HistoryFile file = holder.file();
            Set<HistoryFile> others =
                    holder.originals().filter(part -> !isOfImport(part)).collect(Collectors.toSet());
            for (Slice slice : holder.beyond(others::contains, history)) {
                try (SliceReader lines = new SliceReader(slice)) {
                    for (Line line = lines.next(); line != null; line = lines.next()) {
                        try {
                            batch.add(
                                    file.entityType(),
                                    file.day().orElse(LocalDate.EPOCH),
                                    Withdrawal.of(Message.parse(line.bytes(), file.entityType()))
                                            .line());
                            messages++;
                        } catch (Rejection junk) {
                            // A line that is not a message has changed no store.
                        }
                    }
                }
            }
        }
        batch.publish();
        return new Report(
                (int) holders.stream()
                        .flatMap(Lineage::originals)
                        .filter(this::isOfImport)
                        .distinct()
                        .count(),
                messages);
    }

    /** A merged file is first split into the other files that it holds, under their own names. */
    private void remove(Lineage holder) throws IOException {
        Location file = history.resolve(holder.file().path());
        if (!holder.parts().isEmpty()) {
            try (InputStream in = file.open()) {
                split(holder, in);
            }
        }
        workspace.check();
        file.deleteAll();
        MergeNote.pending(file.parent(), file.name()).deleteAll();
        MergeNote.settled(file.parent(), file.name()).deleteAll();
        file.parent().sync();
    }

    private void split(Lineage part, InputStream in) throws IOException {
        for (Lineage inner : part.parts()) {
            split(inner, in);
        }
        if (!part.parts().isEmpty()) {
            return;
        }
        Location target = history.resolve(part.file().path());
        if (isOfImport(part.file()) || target.exists()) {
            in.skipNBytes(part.length());
            return;
        }
        Location staged = workspace.staging().resolve(UUID.randomUUID().toString());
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
