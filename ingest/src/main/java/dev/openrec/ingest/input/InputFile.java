package dev.openrec.ingest.input;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.Strings;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.TempFolder;
import dev.openrec.history.table.PassThroughParquetReader;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOFunction;
import org.jspecify.annotations.Nullable;

/** The content of one input file, after decompression. It can be read once, and an {@link InputUnpacker} closes it. */
public final class InputFile {
    private static final int BUFFER_BYTES = 1 << 16;

    private final String name;
    private final String path;
    private final String consequence;
    private final ExpansionLimit blockExpansion;
    private final Deque<Closeable> resources = new ArrayDeque<>();
    private BufferedInputStream content;
    private @Nullable FileLocation location;
    private @Nullable InputFormat format;
    private @Nullable TextInputFile lines;

    /**
     * @param path the file's path in the folder or archive that the user named
     * @param location a file that holds exactly {@code content}, if there is one
     */
    InputFile(
            String name,
            String path,
            String consequence,
            InputStream content,
            @Nullable FileLocation location,
            ExpansionLimit blockExpansion) {
        this.name = name;
        this.path = path;
        this.consequence = consequence;
        this.content = new BufferedInputStream(content, BUFFER_BYTES);
        this.location = location;
        this.blockExpansion = blockExpansion;
        resources.addFirst(this.content);
    }

    /** Recognises the format by content, because standard input has no name and part files may have no extension. */
    public InputFormat format() {
        if (format == null) {
            try {
                format = InputFormatDetector.detect(this);
            } catch (IOException e) {
                throw unreadable(e);
            }
        }
        return format;
    }

    /** The bytes of a file that is not read by {@link #lines}. */
    public InputStream content() {
        return content;
    }

    /** Returns the reader of a text file's lines. Call {@link #format} first. */
    public TextInputFile lines() {
        if (lines == null) {
            lines = new TextInputFile(this);
        }
        return lines;
    }

    /** Parquet needs random access, so a file that is piped, compressed or in an archive is first copied to the disk. */
    public PassThroughParquetReader openParquet() throws IOException {
        return closing(new PassThroughParquetReader(seekable(), cannotRead()));
    }

    public PartitionColumns partition() {
        return PartitionColumns.in(path);
    }

    /** Limits the expansion of the blocks that a format such as Avro compresses itself. */
    public ExpansionLimit blockExpansion() {
        return blockExpansion;
    }

    /** Returns the resource, which will be closed with this file. */
    <T extends Closeable> T closing(T resource) {
        resources.addFirst(resource);
        return resource;
    }

    /** Returns the start of an error message about this file. */
    public String errorPrefix() {
        return consequence + ": " + name;
    }

    public OpenrecException unreadable(Exception cause) {
        return OpenrecException.because(cannotRead(), cause);
    }

    @Override
    public String toString() {
        return name;
    }

    /** Returns up to {@code count} of the first bytes, without consuming them. */
    byte[] peek(int count) throws IOException {
        content.mark(count);
        byte[] start = content.readNBytes(count);
        content.reset();
        return start;
    }

    /** Replaces the content by what the decoder makes of it. */
    void decode(IOFunction<InputStream, InputStream> decoder) throws IOException {
        content = closing(new BufferedInputStream(decoder.apply(content), BUFFER_BYTES));
        location = null;
    }

    InputFile member(String memberPath, InputStream memberContent) {
        return new InputFile(
                name + "!" + Strings.escapeControls(memberPath),
                path.substring(0, path.lastIndexOf('/') + 1) + memberPath,
                consequence,
                memberContent,
                null,
                blockExpansion);
    }

    File onLocalDisk() throws IOException {
        return location != null && location.isLocal() ? seekable().file() : copy();
    }

    /** Reads the rest of the file, which its checksums and the source's SHA-256 cover too, and closes the file. */
    void finish() throws IOException {
        try {
            drain();
        } finally {
            close();
        }
    }

    /** Nothing was written, so a failure to close loses nothing. */
    void close() {
        while (!resources.isEmpty()) {
            IOUtils.closeQuietly(resources.removeFirst());
        }
    }

    private String cannotRead() {
        return consequence + ": cannot read " + name;
    }

    private FileLocation seekable() throws IOException {
        if (location == null) {
            return FileLocation.of(copy());
        }
        drain();
        return location;
    }

    private void drain() throws IOException {
        content.transferTo(OutputStream.nullOutputStream());
    }

    private File copy() throws IOException {
        TempFolder folder = TempFolder.create();
        resources.addFirst(folder::close);
        File copy = new File(folder.folder(), "input");
        Files.copy(content, copy.toPath());
        return copy;
    }
}
