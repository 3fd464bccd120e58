package dev.openrec.stores.history;

import dev.openrec.core.message.EntityType;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.folder.DataFolder;
import dev.openrec.stores.folder.StagedFile;
import dev.openrec.stores.folder.Workspace;
import java.io.IOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Lines on their way into history. None is visible before {@link #publish}, which renames whole files into place. Add
 * them partition by partition: one file is open at a time.
 */
public final class HistoryBatch {
    /** The writer in the names of the files that a stream writes. */
    public static final String STREAM = "stream";

    static final long FILE_BYTES = 128 << 20;

    private final Workspace workspace;
    private final Location history;
    private final String prefix;
    private final List<StagedFile> files = new ArrayList<>();
    private final List<String> folders = new ArrayList<>();
    private @Nullable Partition open;

    private record Partition(EntityType type, LocalDate day) {}

    /** One of a batch's files, in a folder below history's. */
    public record Part(String folder, StagedFile.Finished file) {
        /** As history lists it. */
        public HistoryFile published() throws IOException {
            return HistoryFile.in(folder, new Location(file.target()).status());
        }
    }

    /** {@code writer} goes into the files' names. */
    public HistoryBatch(Workspace workspace, DataFolder data, String writer) {
        this.workspace = workspace;
        this.history = data.history();
        this.prefix = prefixOf(writer);
    }

    public static boolean isFromStream(HistoryFile file) {
        return wasWrittenBy(STREAM, file);
    }

    public static boolean wasWrittenBy(String writer, HistoryFile file) {
        return file.path().contains("/" + prefixOf(writer));
    }

    public void add(EntityType type, LocalDate day, byte[] line) throws IOException {
        Partition partition = new Partition(type, day);
        if (!partition.equals(open) || last().size() >= FILE_BYTES) {
            finishLast();
            String folder = type + "/" + HistoryFile.nameOf(day);
            folders.add(folder);
            files.add(new StagedFile(workspace, history.resolve(folder), prefix));
            open = partition;
        }
        last().addLine(line);
    }

    public int fileCount() {
        return files.size();
    }

    /** Returns how many of the files history did not have yet. After a crash, the same batch publishes the rest. */
    public int publish() throws IOException {
        finishLast();
        workspace.check();
        int added = 0;
        for (StagedFile file : files) {
            added += file.publish() ? 1 : 0;
        }
        HistoryInventory.of(workspace.data()).add(workspace, published());
        return added;
    }

    /** The files as history lists them, once they are published. */
    public List<HistoryFile> published() throws IOException {
        List<HistoryFile> published = new ArrayList<>();
        for (Part part : finish()) {
            published.add(part.published());
        }
        return published;
    }

    /** Makes the files durable, for whoever is to publish them. */
    public List<Part> finish() throws IOException {
        List<Part> parts = new ArrayList<>();
        for (int i = 0; i < files.size(); i++) {
            parts.add(new Part(folders.get(i), files.get(i).finish()));
        }
        return parts;
    }

    private void finishLast() throws IOException {
        if (!files.isEmpty()) {
            last().finish();
        }
    }

    private StagedFile last() {
        return files.get(files.size() - 1);
    }

    private static String prefixOf(String writer) {
        return "part-" + writer + "-";
    }
}
