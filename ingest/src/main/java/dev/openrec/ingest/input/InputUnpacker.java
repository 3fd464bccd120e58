package dev.openrec.ingest.input;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.Digests;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.history.files.FileLocation;
import java.io.IOException;
import java.io.InputStream;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.compress.archivers.zip.ZipArchiveInputStream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Goes through the files that one source holds: the source itself, or the members of an archive. Compression and
 * archives are recognised by content, and may be nested. Only the file that {@link #next} returned last can be read.
 */
public final class InputUnpacker implements AutoCloseable {
    /** A gzipped tar of zip archives of gzipped files has four layers. */
    private static final int MAX_LAYERS = 4;

    private static final int MAX_MEMBERS = 100_000;

    /** Hidden files, macOS's attributes, and the markers that Hadoop, Spark and Parquet write beside their output. */
    private static final Pattern NOT_DATA = Pattern.compile(
            "(^|/)(\\.(?!\\.?/)|(__MACOSX|_temporary|_spark_metadata)/|(_SUCCESS|_(common_)?metadata|_(committed|started)_\\w+)$)");

    private final InputSource source;
    private final String consequence;
    private final InputStream stored;
    private final BoundedInputStream counted;
    private final MessageDigest digest = Digests.sha256();
    private final InputFile whole;
    private final long size;
    private final List<ExpansionLimit> limitByLayer;
    private final Deque<OpenArchive> archives = new ArrayDeque<>();
    private @Nullable InputFile current;
    private boolean started;
    private boolean expansionChecked;
    private int members;
    private int files;

    /** {@code layers} counts this archive and the layers around it. */
    private record OpenArchive(InputFile file, Archive archive, int layers) {}

    /** Error messages about the source and its files begin with {@code consequence}, such as "Nothing was imported". */
    public InputUnpacker(InputSource source, InputStream standardInput, String consequence) {
        this.source = source;
        this.consequence = consequence;
        FileLocation location = source.location();
        try {
            size = location == null ? 0 : location.size();
            stored = source.open(standardInput);
            counted = BoundedInputStream.builder()
                    .setInputStream(new DigestInputStream(stored, digest))
                    .setPropagateClose(false)
                    .get();
        } catch (IOException e) {
            throw OpenrecException.because(consequence + ": cannot read " + source, e);
        }
        limitByLayer = Stream.generate(() -> new ExpansionLimit(counted::getCount))
                .limit(MAX_LAYERS + 1)
                .toList();
        whole = new InputFile(
                source.toString(), source.pathInFolder(), consequence, counted, location, limitByLayer.get(MAX_LAYERS));
    }

    /** Returns null after the last file. */
    public @Nullable InputFile next() {
        InputFile reading = requireNonNullElse(current, whole);
        try {
            if (current != null) {
                current.finish();
                current = null;
            }
            if (!started) {
                started = true;
                current = unpack(whole, 0);
            }
            while (current == null && !archives.isEmpty()) {
                OpenArchive open = archives.getFirst();
                reading = open.file();
                current = nextIn(open);
            }
        } catch (IOException e) {
            throw reading.unreadable(e);
        }
        if (current != null) {
            files++;
        } else if (files == 0) {
            throw new OpenrecException(whole.errorPrefix() + " is an archive without a visible file.");
        }
        return current;
    }

    /** Whether the file that {@link #next} returned last is a member of an archive. */
    public boolean isInArchive() {
        return !archives.isEmpty();
    }

    /** Returns the SHA-256 of the source as it is stored. Call it only once, after the last file. */
    public String sha256() {
        return HexFormat.of().formatHex(digest.digest());
    }

    /** Reports how much of the source has been read. */
    public void reportProgress(String step, ProgressListener progress) {
        // Parquet files and zip archives are hashed before their records are read, which says nothing about progress.
        boolean known = counted.getCount() < size;
        progress.advance(step, known ? counted.getCount() : 0, known ? size : 0);
    }

    @Override
    public void close() {
        Stream.concat(Stream.ofNullable(current), archives.stream().map(OpenArchive::file))
                .forEach(InputFile::close);
        whole.close();
        IOUtils.closeQuietly(stored);
    }

    /**
     * Decompresses the whole source once, without parsing it. That refuses a decompression bomb long before its records have been read, even if they are
     * valid. A pipe cannot be read twice, so it is refused only when the reading reaches the limit.
     */
    private void checkExpansion() {
        if (expansionChecked || source.location() == null) {
            return;
        }
        expansionChecked = true;
        try (InputUnpacker again = new InputUnpacker(source, InputStream.nullInputStream(), consequence)) {
            again.expansionChecked = true;
            while (again.next() != null) {}
        }
    }

    /** Returns null if the archive has ended, or if its next member is skipped or is an archive too. */
    private @Nullable InputFile nextIn(OpenArchive open) throws IOException {
        Archive.Member member = open.archive().next();
        if (member == null) {
            archives.removeFirst().file().finish();
            return null;
        }
        if (++members > MAX_MEMBERS) {
            throw new IOException("it has over 100,000 entries. Unpack it first.");
        }
        for (String name : StringUtils.split(member.path(), '/')) {
            InputSource.checkNotTableLog(name);
        }
        InputFile file = open.file()
                .member(
                        member.path(),
                        limitByLayer.get(open.layers() - 1).watch(member.content(), this::checkExpansion));
        if (NOT_DATA.matcher(member.path()).find() || file.peek(1).length == 0) {
            file.finish();
            return null;
        }
        return unpack(file, open.layers());
    }

    /** Removes the file's compression. If the file is an archive, opens the archive and returns null. */
    private @Nullable InputFile unpack(InputFile file, int layers) {
        try {
            byte[] start = file.peek(TarConstants.DEFAULT_RCDSIZE);
            Optional<Compression> compression = Compression.of(start);
            boolean zip = ZipArchiveInputStream.matches(start, start.length);
            if (compression.isEmpty() && !zip && !TarArchiveInputStream.matches(start, start.length)) {
                return file;
            }
            if (layers == MAX_LAYERS) {
                throw new IOException("it has over " + MAX_LAYERS + " layers of archives and compression");
            }
            if (compression.isPresent()) {
                file.decode(
                        in -> limitByLayer.get(layers).watch(compression.get().decompress(in), this::checkExpansion));
                return unpack(file, layers + 1);
            }
            Archive archive = zip ? new ZipArchive(file.onLocalDisk()) : new TarArchive(file.content());
            archives.addFirst(new OpenArchive(file, file.closing(archive), layers + 1));
            return null;
        } catch (IOException e) {
            file.close();
            throw file.unreadable(e);
        }
    }
}
