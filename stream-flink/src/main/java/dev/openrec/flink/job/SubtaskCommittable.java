package dev.openrec.flink.job;

import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.StoredJson;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.stream.folder.PendingFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * What one task has staged for the data folder by a checkpoint. It lies beside the files, for the coordinator to find once
 * that checkpoint or a later one is complete. If it never does, the records are read from Kafka again.
 *
 * @param atMillis the checkpoint's own time, which every later revision exceeds
 * @param tasks how many such notes the checkpoint has
 */
public record SubtaskCommittable(int format, long checkpoint, long atMillis, int task, int tasks, PendingFiles files) {
    private static final int FORMAT = 1;

    public static SubtaskCommittable of(long checkpoint, long atMillis, int task, int tasks, PendingFiles files) {
        return new SubtaskCommittable(FORMAT, checkpoint, atMillis, task, tasks, files);
    }

    public static List<SubtaskCommittable> upTo(long checkpoint, JobWorkspace workspace) throws IOException {
        List<SubtaskCommittable> notes = new ArrayList<>();
        for (FileLocation file : folderIn(workspace).filesLargestFirst(".json")) {
            notes.add(StoredJson.read(file.readAll(), SubtaskCommittable.class, FORMAT));
        }
        notes.removeIf(note -> note.checkpoint > checkpoint);
        return notes;
    }

    public void writeTo(JobWorkspace workspace) throws IOException {
        workspace.replaceDocument(fileIn(workspace), this);
    }

    /** Until its checkpoint has been committed. */
    public boolean existsIn(JobWorkspace workspace) throws IOException {
        return fileIn(workspace).exists();
    }

    public void removeFrom(JobWorkspace workspace) throws IOException {
        fileIn(workspace).deleteRecursively();
    }

    private FileLocation fileIn(JobWorkspace workspace) {
        return folderIn(workspace).resolve(checkpoint + "-" + task + ".json");
    }

    private static FileLocation folderIn(JobWorkspace workspace) {
        return workspace.staging().resolve("notes");
    }
}
