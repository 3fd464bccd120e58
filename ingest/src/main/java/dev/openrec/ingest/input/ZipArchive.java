package dev.openrec.ingest.input;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.util.Collections;
import java.util.Iterator;
import java.util.Set;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/** Reads a zip archive through its central directory, without which a truncated archive would look complete. */
final class ZipArchive implements Archive {
    /** Office Open XML and OpenDocument files are zip archives with one of these entries. */
    private static final Set<String> DOCUMENT_PARTS = Set.of("[Content_Types].xml", "META-INF/manifest.xml");

    private final ZipFile zip;
    private final Iterator<ZipArchiveEntry> entries;
    private final ExpansionLimit declaredSizes;

    ZipArchive(File file) throws IOException {
        try {
            zip = ZipFile.builder().setFile(file).get();
        } catch (IOException e) {
            throw new IOException("it is a zip archive that is truncated or damaged");
        }
        entries = zip.getEntriesInPhysicalOrder().asIterator();
        long size = file.length();
        declaredSizes = new ExpansionLimit(() -> size);
        try {
            for (ZipArchiveEntry entry : Collections.list(zip.getEntries())) {
                check(entry);
            }
        } catch (IOException e) {
            zip.close();
            throw e;
        }
    }

    @Override
    public @Nullable Member next() throws IOException {
        if (!entries.hasNext()) {
            return null;
        }
        ZipArchiveEntry entry = entries.next();
        CheckedInputStream content = new CheckedInputStream(zip.getInputStream(entry), new CRC32());
        InputStream verified = new ProxyInputStream(content) {
            private long size;

            @Override
            protected void afterRead(int count) throws IOException {
                size += Math.max(0, count);
                if (size > entry.getSize()
                        || (count < 0 && content.getChecksum().getValue() != entry.getCrc())) {
                    throw new IOException("it does not match its size or checksum in the zip archive");
                }
            }
        };
        return new Member(entry.getName(), entry.isUnixSymlink() ? InputStream.nullInputStream() : verified);
    }

    @Override
    public void close() throws IOException {
        zip.close();
    }

    private void check(ZipArchiveEntry entry) throws IOException {
        if (DOCUMENT_PARTS.contains(entry.getName())) {
            throw new IOException("it is a spreadsheet or another office document. Save the sheet as CSV in UTF-8.");
        }
        if (entry.getGeneralPurposeBit().usesEncryption()) {
            throw new IOException("it is a zip archive with a password. Unpack it first.");
        }
        declaredSizes.add(entry.getSize());
    }
}
