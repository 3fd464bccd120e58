package dev.openrec.history.files;

import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;

/** Passes a large map to Spark tasks through a file. Only the keys and their offsets are held in memory. */
public final class FileBackedBroadcastMap<T extends Serializable> implements Serializable {
    private final FileLocation file;
    private final Class<T> type;
    private final Map<String, Extent> extents = new HashMap<>();

    private record Extent(long start, int length) implements Serializable {}

    private FileBackedBroadcastMap(FileLocation file, Class<T> type) {
        this.file = file;
        this.type = type;
    }

    /** Writes the entries to a file with a unique name in {@code folder}. */
    public static <T extends Serializable> FileBackedBroadcastMap<T> write(
            FileLocation folder, Class<T> type, Iterator<Map.Entry<String, T>> entries) throws IOException {
        FileBackedBroadcastMap<T> written =
                new FileBackedBroadcastMap<>(folder.resolve(UUID.randomUUID().toString()), type);
        try (FSDataOutputStream out = written.file.create()) {
            while (entries.hasNext()) {
                Map.Entry<String, T> entry = entries.next();
                byte[] bytes = SerializationUtils.serialize(entry.getValue());
                written.extents.put(entry.getKey(), new Extent(out.getPos(), bytes.length));
                out.write(bytes);
            }
        }
        return written;
    }

    public boolean containsKey(String key) {
        return extents.containsKey(key);
    }

    public Set<String> keys() {
        return Collections.unmodifiableSet(extents.keySet());
    }

    public Reader open() throws IOException {
        return new Reader();
    }

    public final class Reader implements Closeable {
        private final FSDataInputStream in;

        private Reader() throws IOException {
            this.in = file.fileSystem().open(file.path());
        }

        public Optional<T> get(String key) throws IOException {
            Extent extent = extents.get(key);
            if (extent == null) {
                return Optional.empty();
            }
            byte[] bytes = new byte[extent.length()];
            in.readFully(extent.start(), bytes);
            try (ObjectInputStream objects = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
                return Optional.of(type.cast(objects.readObject()));
            } catch (ClassNotFoundException e) {
                throw new IOException(e);
            }
        }

        @Override
        public void close() throws IOException {
            in.close();
        }
    }
}
