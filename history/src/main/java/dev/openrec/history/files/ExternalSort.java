package dev.openrec.history.files;

import com.fasterxml.sort.DataReader;
import com.fasterxml.sort.DataReaderFactory;
import com.fasterxml.sort.DataWriter;
import com.fasterxml.sort.DataWriterFactory;
import com.fasterxml.sort.IteratingSorter;
import com.fasterxml.sort.SortConfig;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** Sorts any number of byte arrays in unsigned order, spilling to files in a scratch folder. */
public final class ExternalSort implements Closeable {
    private static final long MEMORY_BYTES = 16 << 20;
    private static final int BUFFER_BYTES = 1 << 16;

    private final File unsorted;
    private final EntryWriter writer;
    private final IteratingSorter<byte[]> sorter;

    public ExternalSort(File scratch) throws IOException {
        Files.createDirectories(scratch.toPath());
        unsorted = File.createTempFile("unsorted", null, scratch);
        writer = new EntryWriter(Files.newOutputStream(unsorted.toPath()));
        sorter = new IteratingSorter<>(
                new SortConfig()
                        .withMaxMemoryUsage(MEMORY_BYTES)
                        .withTempFileProvider(() -> File.createTempFile("sorted", null, scratch)),
                new DataReaderFactory<>() {
                    @Override
                    public DataReader<byte[]> constructReader(InputStream in) {
                        return new EntryReader(in);
                    }
                },
                new DataWriterFactory<>() {
                    @Override
                    public DataWriter<byte[]> constructWriter(OutputStream out) {
                        return new EntryWriter(out);
                    }
                },
                Arrays::compareUnsigned);
    }

    /** Thread-safe. */
    public synchronized void add(byte[] entry) throws IOException {
        writer.writeEntry(entry);
    }

    /** Returns all entries, including duplicates. Nothing may be added afterwards. */
    public Iterator<byte[]> sorted() throws IOException {
        writer.close();
        Iterator<byte[]> sorted = sorter.sort(new EntryReader(Files.newInputStream(unsorted.toPath())));
        Files.delete(unsorted.toPath());
        return sorted;
    }

    @Override
    public void close() throws IOException {
        sorter.close();
        writer.close();
        Files.deleteIfExists(unsorted.toPath());
    }

    private static final class EntryWriter extends DataWriter<byte[]> {
        private final DataOutputStream out;

        EntryWriter(OutputStream out) {
            this.out = new DataOutputStream(new BufferedOutputStream(out, BUFFER_BYTES));
        }

        @Override
        public void writeEntry(byte[] entry) throws IOException {
            out.writeBoolean(true);
            out.writeInt(entry.length);
            out.write(entry);
        }

        @Override
        public void close() throws IOException {
            out.close();
        }
    }

    private static final class EntryReader extends DataReader<byte[]> {
        private static final int ARRAY_OVERHEAD_BYTES = 24;

        private final DataInputStream in;
        private boolean ended;

        EntryReader(InputStream in) {
            this.in = new DataInputStream(new BufferedInputStream(in, BUFFER_BYTES));
        }

        @Override
        public byte @Nullable [] readNext() throws IOException {
            ended = ended || in.read() < 0;
            if (ended) {
                return null;
            }
            byte[] entry = new byte[in.readInt()];
            in.readFully(entry);
            return entry;
        }

        @Override
        public int estimateSizeInBytes(byte[] entry) {
            return entry.length + ARRAY_OVERHEAD_BYTES;
        }

        @Override
        public void close() throws IOException {
            in.close();
        }
    }
}
