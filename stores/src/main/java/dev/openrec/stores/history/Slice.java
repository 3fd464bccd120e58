package dev.openrec.stores.history;

import dev.openrec.core.message.EntityType;
import dev.openrec.stores.files.Location;
import java.io.Serializable;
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

    static List<Slice> cut(Location folder, HistoryFile file, long bytes) {
        Slice whole = whole(folder, file);
        if (file.size() <= bytes || whole.codec() != null) {
            return List.of(whole);
        }
        return LongStream.iterate(0, start -> start < file.size(), start -> start + bytes)
                .mapToObj(start -> new Slice(folder, file, start, Math.min(start + bytes, file.size())))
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
