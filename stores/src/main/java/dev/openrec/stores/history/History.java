package dev.openrec.stores.history;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.EntityType;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.folder.DataFolder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;

/** The finished files of a history folder at one moment. There is always something in them. */
public record History(Location folder, List<HistoryFile> files) {
    public static History list(Location folder) {
        try {
            if (!folder.exists()) {
                throw new OpenrecException("There is no history at " + folder
                        + ". Name another folder, or create it with 'openrec import'.");
            }
            List<HistoryFile> files = new ArrayList<>();
            for (FileStatus table : tablesIn(folder)) {
                collect(folder, table.getPath().getName(), files);
            }
            History history = new History(folder, List.copyOf(files));
            if (history.bytes() == 0) {
                Location inner = folder.resolve(DataFolder.HISTORY);
                throw new OpenrecException("The history at " + folder
                        + " is empty: no finished file under user/, item/ or event/ holds anything."
                        + (inner.exists() ? " Did you mean " + inner + "?" : ""));
            }
            return history;
        } catch (IOException | IllegalArgumentException e) {
            throw OpenrecException.because("Cannot list the history at " + folder, e);
        }
    }

    public long bytes() {
        return files.stream().mapToLong(HistoryFile::size).sum();
    }

    /** Divides the reading into tasks of about this many bytes: large files are cut, and small ones share a task. */
    public List<List<Slice>> tasks(long bytesPerTask) {
        List<List<Slice>> tasks = new ArrayList<>();
        List<Slice> task = new ArrayList<>();
        long taskBytes = 0;
        for (HistoryFile file : files) {
            for (Slice slice : Slice.cut(folder, file, bytesPerTask)) {
                if (taskBytes >= bytesPerTask) {
                    tasks.add(task);
                    task = new ArrayList<>();
                    taskBytes = 0;
                }
                task.add(slice);
                taskBytes += slice.end() - slice.start();
            }
        }
        tasks.add(task);
        return tasks;
    }

    static List<FileStatus> tablesIn(Location history) throws IOException {
        return history.list().stream()
                .filter(table -> EntityType.labelled(table.getPath().getName()).isPresent())
                .toList();
    }

    static List<FileStatus> finishedIn(Location folder) throws IOException {
        return Stream.of(folder.fileSystem().listStatus(folder.path()))
                .filter(entry -> !isUnfinished(entry.getPath().getName()))
                .sorted()
                .toList();
    }

    /** Adds the finished files in a folder below {@code root}, at any depth. */
    public static void collect(Location root, String folder, List<HistoryFile> files) throws IOException {
        for (FileStatus entry : finishedIn(root.resolve(folder))) {
            if (entry.isDirectory()) {
                collect(root, folder + "/" + entry.getPath().getName(), files);
            } else {
                files.add(HistoryFile.in(folder, entry));
            }
        }
    }

    /** Flink's files in progress, Spark's {@code _temporary} and markers, and {@code hdfs dfs -put} at work. */
    private static boolean isUnfinished(String name) {
        return name.startsWith(".") || name.startsWith("_") || name.endsWith("._COPYING_");
    }
}
