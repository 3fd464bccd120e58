package dev.openrec.ingest.input;

import dev.openrec.core.Digests;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.UsageException;
import dev.openrec.core.message.Message;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.TextLine;
import dev.openrec.history.files.TextLineReader;
import java.io.BufferedInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.input.BoundedInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the lines of a file or of standard input, which may be plain, gzip or tar. The first lines can be inspected
 * through {@link #sample} without consuming them.
 */
public final class TextInputFile implements AutoCloseable {
    public static final String STANDARD_INPUT = "-";
    private static final int SAMPLE_LINES = 500;
    private static final int SAMPLE_BYTES = 2 * Message.MAX_BYTES;
    private static final int BUFFER_BYTES = 1 << 16;

    private final String name;
    private final String consequence;
    private final long size;
    private final MessageDigest digest = Digests.sha256();
    private final BoundedInputStream counted;
    private final TextLineReader lines;
    private final List<TextLine> sample = new ArrayList<>();
    private int sampleTaken;

    private record Opened(InputStream in, long size) {}

    /** Error messages about this file begin with {@code consequence}, such as "Nothing was imported". */
    public TextInputFile(String name, InputStream standardInput, String consequence) {
        this(name, consequence, () -> {
            if (name.equals(STANDARD_INPUT)) {
                return new Opened(standardInput, 0);
            }
            long size = Files.size(Path.of(name));
            return new Opened(new FileInputStream(name), size);
        });
    }

    public TextInputFile(FileLocation file, String consequence) {
        this(file.toString(), consequence, () -> new Opened(file.open(), 0));
    }

    private TextInputFile(String name, String consequence, IOSupplier<Opened> opener) {
        this.name = name;
        this.consequence = consequence;
        try {
            Opened opened = opener.get();
            size = opened.size();
            counted = BoundedInputStream.builder()
                    .setInputStream(new DigestInputStream(opened.in(), digest))
                    .get();
            lines = new TextLineReader(unpacked(decompressed(new BufferedInputStream(counted, BUFFER_BYTES))));
        } catch (IOException e) {
            throw unreadable(e);
        }
        long bytes = 0;
        for (TextLine line = read(); line != null; line = read()) {
            // Drop leading blank lines: no reader needs them, and they could fill the whole sample.
            if (!sample.isEmpty() || !line.isBlank()) {
                sample.add(line);
                bytes += line.bytes().length + 1;
            }
            if (bytes >= SAMPLE_BYTES || (sample.size() >= SAMPLE_LINES && !line.isBlank())) {
                break;
            }
        }
    }

    /** Checks that all the files exist, so that a wrong name fails before any file is read. */
    public static void checkAll(List<String> names) {
        if (Collections.frequency(names, STANDARD_INPUT) > 1) {
            throw new UsageException("Standard input ('-') can be read only once.");
        }
        for (String name : names) {
            if (!name.equals(STANDARD_INPUT) && !Files.exists(Path.of(name))) {
                throw new OpenrecException("Nothing was imported: there is no file " + name);
            }
            if (!name.equals(STANDARD_INPUT) && Files.isDirectory(Path.of(name))) {
                throw new OpenrecException("Nothing was imported: " + name + " is a folder. Name the files in it.");
            }
        }
    }

    /** Returns the first lines, starting at the first that is not blank. Empty if the whole file is blank. */
    public List<TextLine> sample() {
        return Collections.unmodifiableList(sample);
    }

    /** Returns null at the end of the file. */
    public @Nullable TextLine next() {
        return sampleTaken < sample.size() ? sample.get(sampleTaken++) : read();
    }

    public boolean endsWithoutLineBreakAt(TextLine line) {
        return lines.lacksLineBreak(line);
    }

    /** Returns the SHA-256 of the bytes before decompression. Call it only once, after the last line. */
    public String sha256() {
        return HexFormat.of().formatHex(digest.digest());
    }

    /** Returns the start of an error message about this file. */
    public String errorPrefix() {
        return consequence + ": " + this;
    }

    public long bytesRead() {
        return counted.getCount();
    }

    /** Returns the size in bytes, or 0 if it is unknown. */
    public long size() {
        return size;
    }

    @Override
    public void close() {
        try {
            lines.close();
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    @Override
    public String toString() {
        return name.equals(STANDARD_INPUT) ? "standard input" : name;
    }

    private @Nullable TextLine read() {
        try {
            return lines.next();
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    /** Uses Commons Compress, because the JDK's reader stops after a gzip member if a pipe is momentarily empty. */
    private static BufferedInputStream decompressed(BufferedInputStream in) throws IOException {
        byte[] start = startOf(in);
        return GzipCompressorInputStream.matches(start, start.length)
                ? new BufferedInputStream(new GzipCompressorInputStream(in, true), BUFFER_BYTES)
                : in;
    }

    private static InputStream unpacked(BufferedInputStream in) throws IOException {
        byte[] start = startOf(in);
        return TarArchiveInputStream.matches(start, start.length) ? new SingleFileTarInputStream(in) : in;
    }

    /** Peeks at enough bytes to recognise the format, without consuming them. */
    private static byte[] startOf(BufferedInputStream in) throws IOException {
        in.mark(TarConstants.DEFAULT_RCDSIZE);
        byte[] start = in.readNBytes(TarConstants.DEFAULT_RCDSIZE);
        in.reset();
        return start;
    }

    private OpenrecException unreadable(IOException cause) {
        return OpenrecException.because(consequence + ": cannot read " + this, cause);
    }
}
