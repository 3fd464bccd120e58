package dev.openrec.ingest.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.openrec.core.message.Strings;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/** Reads the only file in a tar archive. If there is a second file, reading fails at the end of the first. */
final class SingleFileTarInputStream extends ProxyInputStream {
    private final InputStream archive;
    private final TarArchiveInputStream entries;
    private final @Nullable String name;
    private boolean ended;

    SingleFileTarInputStream(InputStream archive) throws IOException {
        super(new TarArchiveInputStream(archive, UTF_8.name()));
        this.archive = archive;
        this.entries = (TarArchiveInputStream) in;
        this.name = nextFile();
        if (name == null) {
            throw new IOException("it is a tar archive without a file");
        }
    }

    @Override
    protected void afterRead(int count) throws IOException {
        if (count >= 0 || ended) {
            return;
        }
        ended = true;
        String second = nextFile();
        if (second != null) {
            throw new IOException("it is a tar archive of several files, such as " + Strings.quote(requireNonNull(name))
                    + " and " + Strings.quote(second) + ". Unpack it, and name the files.");
        }
        // Read the padding after the last entry too: the file's SHA-256 and gzip's checksum both cover it.
        archive.transferTo(OutputStream.nullOutputStream());
    }

    /** Skips folders, links, empty files, and the {@code ._} files in which macOS keeps attributes. */
    private @Nullable String nextFile() throws IOException {
        for (TarArchiveEntry entry = entries.getNextEntry(); entry != null; entry = entries.getNextEntry()) {
            if (entry.getSize() > 0 && !entry.getName().matches("(.*/)?\\._[^/]*")) {
                return entry.getName();
            }
        }
        return null;
    }
}
