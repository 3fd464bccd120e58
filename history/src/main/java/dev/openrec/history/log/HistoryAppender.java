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
 * Appends lines to history. No line is visible until {@link #commit} renames the finished files into place. Add lines
 * grouped by partition, because every change of partition starts a new file.
 */
public final class HistoryAppender {
    /** The writer in the names of the files that a stream writes. */
    public static final String STREAM = "stream";

    /** The writer in the names of the files that undoing an import writes. */
    static final String UNDO = "undo";

    static final long FILE_BYTES = 128 << 20;

    private final JobWorkspace workspace;
    private final FileLocation history;
    private final String prefix;
    private final List<StagedJsonLinesFile> files = new ArrayList<>();
    private final List<String> folders = new ArrayList<>();
    private @Nullable Partition open;

    private record Partition(EntityType type, LocalDate day) {}

    /** A staged file and its partition folder, relative to the history folder. */
    public record PendingFile(String folder, StagedJsonLinesFile.Committable file) {
        /** Returns the file as a history listing shows it. Valid only after the commit. */
        public HistoryFile committedFile() throws IOException {
            return HistoryFile.in(folder, new FileLocation(file.target()).status());
        }
    }

    /** {@code writer} becomes part of each file's name. */
    public HistoryAppender(JobWorkspace workspace, String writer) {
        this.workspace = workspace;
        this.history = workspace.data().history();
        this.prefix = prefixOf(writer);
    }

    public static boolean isFromStream(HistoryFile file) {
        return wasWrittenBy(STREAM, file);
    }

    static boolean wasWrittenBy(String writer, HistoryFile file) {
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

    /**
     * Commits the files, and returns how many were new to history. After a crash, appending the same lines again
     * commits only the missing files.
     */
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

    /** Returns the files as a history listing shows them. Valid only after {@link #commit}. */
    public List<HistoryFile> committedFiles() throws IOException {
        List<HistoryFile> published = new ArrayList<>();
        for (PendingFile part : finish()) {
            published.add(part.committedFile());
        }
        return published;
    }

    /** Closes and syncs the files without committing them, so that another process can commit them. */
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
