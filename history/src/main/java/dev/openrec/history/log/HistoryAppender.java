package dev.openrec.history.log;

import dev.openrec.core.message.EntityType;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.folder.StagedJsonLinesFile;
import java.io.IOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Lines on their way into history. None is visible before {@link #commit}, which renames whole files into place. Add
 * them partition by partition: one file is open at a time.
 */
public final class HistoryAppender {
    /** The writer in the names of the files that a stream writes. */
    public static final String STREAM = "stream";

    static final long FILE_BYTES = 128 << 20;

    private final JobWorkspace workspace;
    private final FileLocation history;
    private final String prefix;
    private final List<StagedJsonLinesFile> files = new ArrayList<>();
    private final List<String> folders = new ArrayList<>();
    private @Nullable Partition open;

    private record Partition(EntityType type, LocalDate day) {}

    /** One of a batch's files, in a folder below history's. */
    public record PendingFile(String folder, StagedJsonLinesFile.Committable file) {
        /** As history lists it. */
        public HistoryFile committedFile() throws IOException {
            return HistoryFile.in(folder, new FileLocation(file.target()).status());
        }
    }

    /** {@code writer} goes into the files' names. */
    public HistoryAppender(JobWorkspace workspace, String writer) {
        this.workspace = workspace;
        this.history = workspace.data().history();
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
            String folder = type + "/" + HistoryFile.partitionName(day);
            folders.add(folder);
            files.add(new StagedJsonLinesFile(workspace, history.resolve(folder), prefix));
            open = partition;
        }
        last().addLine(line);
    }

    public int fileCount() {
        return files.size();
    }

    /** Returns how many of the files history did not have yet. After a crash, the same batch publishes the rest. */
    public int commit() throws IOException {
        finishLast();
        workspace.checkLeaseHeld();
        int added = 0;
        for (StagedJsonLinesFile file : files) {
            added += file.commit() ? 1 : 0;
        }
        HistoryInventory.of(workspace.data()).add(workspace, committedFiles());
        return added;
    }

    /** The files as history lists them, once they are published. */
    public List<HistoryFile> committedFiles() throws IOException {
        List<HistoryFile> published = new ArrayList<>();
        for (PendingFile part : finish()) {
            published.add(part.committedFile());
        }
        return published;
    }

    /** Makes the files durable, for whoever is to publish them. */
    public List<PendingFile> finish() throws IOException {
        List<PendingFile> parts = new ArrayList<>();
        for (int i = 0; i < files.size(); i++) {
            parts.add(new PendingFile(folders.get(i), files.get(i).finish()));
        }
        return parts;
    }

    private void finishLast() throws IOException {
        if (!files.isEmpty()) {
            last().finish();
        }
    }

    private StagedJsonLinesFile last() {
        return files.get(files.size() - 1);
    }

    private static String prefixOf(String writer) {
        return "part-" + writer + "-";
    }
}
