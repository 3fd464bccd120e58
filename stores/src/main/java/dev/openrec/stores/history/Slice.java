package dev.openrec.stores.history;

import dev.openrec.core.message.EntityType;
import dev.openrec.stores.files.Location;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.jspecify.annotations.Nullable;

/** The lines of a history file that begin after byte {@code start} (or at 0) and no later than byte {@code end}. */
public record Slice(Location folder, HistoryFile file, long start, long end) implements Serializable {
    /** Hive and Spark decompress by file extension, so history may have been compressed for them. */
    private static final CompressionCodecFactory CODECS = new CompressionCodecFactory(Location.hadoopConfiguration());

    public static Slice whole(Location folder, HistoryFile file) {
        return new Slice(folder, file, 0, file.size());
    }

    /** The lines from byte {@code from}, where one begins, to before byte {@code to}. */
    static Slice between(Location folder, HistoryFile file, long from, long to) {
        return new Slice(folder, file, Math.max(0, from - 1), to == file.size() ? to : to - 1);
    }

    /** Divides the reading into tasks of about this many bytes: large slices are cut, and small ones share a task. */
    public static List<List<Slice>> inTasks(List<Slice> slices, long bytesPerTask) {
        List<List<Slice>> tasks = new ArrayList<>();
        List<Slice> task = new ArrayList<>();
        long taskBytes = 0;
        for (Slice whole : slices) {
            for (Slice slice : whole.cut(bytesPerTask)) {
                if (taskBytes >= bytesPerTask) {
                    tasks.add(task);
                    task = new ArrayList<>();
                    taskBytes = 0;
                }
                task.add(slice);
                taskBytes += slice.bytes();
            }
        }
        tasks.add(task);
        return tasks;
    }

    public long bytes() {
        return end - start;
    }

    private List<Slice> cut(long bytes) {
        if (bytes() <= bytes || codec() != null) {
            return List.of(this);
        }
        return LongStream.iterate(start, from -> from < end, from -> from + bytes)
                .mapToObj(from -> new Slice(folder, file, from, Math.min(from + bytes, end)))
                .toList();
    }

    public EntityType entityType() {
        return file.entityType();
    }

    Location location() {
        return folder.resolve(file.path());
    }

    @Nullable
    CompressionCodec codec() {
        return CODECS.getCodec(location().path());
    }
}
