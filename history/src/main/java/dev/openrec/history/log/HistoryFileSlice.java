package dev.openrec.history.log;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.retention.Exclusions;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.HadoopSettings;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.jspecify.annotations.Nullable;

/**
 * A byte range of a history file, like a Hadoop input split. It contains the lines that begin after byte {@code start}
 * and no later than byte {@code end}. A slice that starts at 0 also contains the first line.
 *
 * @param exclusions the messages that a reader of the slice must treat as junk
 */
public record HistoryFileSlice(FileLocation folder, HistoryFile file, long start, long end, Exclusions exclusions)
        implements Serializable {
    /** Chooses the codec by file extension, as Hive and Spark do. Users may have compressed history for those tools. */
    private static final CompressionCodecFactory CODECS = new CompressionCodecFactory(HadoopSettings.configuration());

    public static HistoryFileSlice whole(FileLocation folder, HistoryFile file) {
        return new HistoryFileSlice(folder, file, 0, file.size(), Exclusions.NONE);
    }

    /** Returns the lines from byte {@code from}, which must start a line, up to but excluding byte {@code to}. */
    static HistoryFileSlice between(FileLocation folder, HistoryFile file, long from, long to) {
        return new HistoryFileSlice(
                folder, file, Math.max(0, from - 1), to == file.size() ? to : to - 1, Exclusions.NONE);
    }

    /** Returns the lines from the one that starts at this byte. A compressed file can only be read from its start. */
    public static HistoryFileSlice toEndFrom(FileLocation folder, HistoryFile file, long lineStart) {
        HistoryFileSlice whole = whole(folder, file);
        return whole.codec() != null ? whole : between(folder, file, lineStart, file.size());
    }

    /** Makes tasks of about {@code bytesPerTask}, by splitting large slices and grouping small ones. */
    public static List<List<HistoryFileSlice>> groupIntoTasks(List<HistoryFileSlice> slices, long bytesPerTask) {
        List<List<HistoryFileSlice>> tasks = new ArrayList<>();
        List<HistoryFileSlice> task = new ArrayList<>();
        long taskBytes = 0;
        for (HistoryFileSlice whole : slices) {
            for (HistoryFileSlice slice : whole.cut(bytesPerTask)) {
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

    public HistoryFileSlice excluding(Exclusions excluded) {
        return new HistoryFileSlice(folder, file, start, end, excluded);
    }

    public long bytes() {
        return end - start;
    }

    private List<HistoryFileSlice> cut(long bytes) {
        if (bytes() <= bytes || codec() != null) {
            return List.of(this);
        }
        return LongStream.iterate(start, from -> from < end, from -> from + bytes)
                .mapToObj(from -> new HistoryFileSlice(folder, file, from, Math.min(from + bytes, end), exclusions))
                .toList();
    }

    public EntityType entityType() {
        return file.entityType();
    }

    public static boolean isCompressed(HistoryFile file) {
        return CODECS.getCodec(new Path("/" + file.path())) != null;
    }

    /** Opens the whole file. */
    InputStream openDecompressed() throws IOException {
        CompressionCodec codec = codec();
        return codec == null
                ? location().open()
                : codec.createInputStream(location().open());
    }

    FileLocation location() {
        return folder.resolve(file.path());
    }

    @Nullable
    CompressionCodec codec() {
        return CODECS.getCodec(location().path());
    }
}
