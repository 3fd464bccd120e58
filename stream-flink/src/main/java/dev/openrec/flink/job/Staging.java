package dev.openrec.flink.job;

import dev.openrec.stores.files.Location;
import dev.openrec.stores.files.StoredJson;
import dev.openrec.stores.folder.Workspace;
import dev.openrec.stream.archive.Consignment;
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
public record Staging(int format, long checkpoint, long atMillis, int task, int tasks, Consignment files) {
    private static final int FORMAT = 1;

    public static Staging of(long checkpoint, long atMillis, int task, int tasks, Consignment files) {
        return new Staging(FORMAT, checkpoint, atMillis, task, tasks, files);
    }

    public static List<Staging> upTo(long checkpoint, Workspace workspace) throws IOException {
        List<Staging> notes = new ArrayList<>();
        for (Location file : folderIn(workspace).filesLargestFirst(".json")) {
            notes.add(StoredJson.read(file.readAll(), Staging.class, FORMAT));
        }
        notes.removeIf(note -> note.checkpoint > checkpoint);
        return notes;
    }

    public void leaveIn(Workspace workspace) throws IOException {
        workspace.replace(fileIn(workspace), this);
    }

    /** Until its checkpoint has been committed. */
    public boolean isIn(Workspace workspace) throws IOException {
        return fileIn(workspace).exists();
    }

    public void removeFrom(Workspace workspace) throws IOException {
        fileIn(workspace).deleteAll();
    }

    private Location fileIn(Workspace workspace) {
        return folderIn(workspace).resolve(checkpoint + "-" + task + ".json");
    }

    private static Location folderIn(Workspace workspace) {
        return workspace.staging().resolve("notes");
    }
}
