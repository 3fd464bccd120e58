package dev.openrec.history.log;

import dev.openrec.core.Digests;
import dev.openrec.core.OpenrecException;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.TextLineReader;
import dev.openrec.history.files.VersionedJsonDocuments;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.log.MergedFileManifest.Part;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;

/** Concatenates the files of one merge into a new history file. */
record MergedFileWriter(FileLocation history, HistoryCompaction.Merge merge) {
    /** Verifies the merged file and writes its manifest before renaming the file into history. */
    HistoryFile commit(JobWorkspace workspace, Instant now) throws IOException {
        MessageDigest sources = Digests.sha256();
        sources.update(VersionedJsonDocuments.write(merge.files()));
        String name = MergedFileManifest.MERGED_PREFIX + Digests.shortHex(sources) + ".jsonl";
        FileLocation staged = workspace.staging().resolve(name);
        MessageDigest content = Digests.sha256();
        List<Part> parts = new ArrayList<>();
        try (OutputStream out = new DigestOutputStream(new BufferedOutputStream(staged.create()), content)) {
            for (HistoryFile file : merge.files()) {
                parts.add(Part.of(CompactionLineage.of(history, file), append(file, out)));
            }
        }
        staged.sync();
        String sha256 = HexFormat.of().formatHex(content.digest());
        if (!staged.sha256().equals(sha256)) {
            throw new OpenrecException(staged + " does not read back as it was written. Check the disk.");
        }
        FileLocation folder = history.resolve(merge.folder());
        FileStatus written = staged.status();
        Part whole = new Part(name, written.getLen(), written.getModificationTime(), written.getLen(), parts);
        workspace.replaceDocument(
                MergedFileManifest.pending(folder, name),
                new MergedFileManifest(MergedFileManifest.FORMAT, now.toEpochMilli(), sha256, whole));
        staged.moveReplacing(folder.resolve(name));
        folder.sync();
        return HistoryFile.in(merge.folder(), folder.resolve(name).status());
    }

    /**
     * Appends the file and returns the bytes written. Adds a final line feed if there is none. Drops a leading byte
     * order mark, which Hive and Spark accept only at the start of a file.
     */
    private long append(HistoryFile file, OutputStream out) throws IOException {
        byte[] bytes = history.resolve(file.path()).readAll();
        if (bytes.length != file.size()) {
            throw new IOException(file.path() + " is still being written");
        }
        int start = TextLineReader.bomLength(bytes, bytes.length);
        out.write(bytes, start, bytes.length - start);
        boolean unended = bytes.length > start && bytes[bytes.length - 1] != '\n';
        if (unended) {
            out.write('\n');
        }
        return (long) bytes.length - start + (unended ? 1 : 0);
    }
}
