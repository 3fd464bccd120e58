package dev.openrec.serving.hbase;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.serving.RevisionFence;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.StoredJson;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.JobWorkspace;
import java.io.IOException;

/**
 * Gives each rebuild a greater cell timestamp than the previous rebuild had. The fence's revision alone would not
 * do: it stays the same while no stream runs, and in HBase a delete hides a later put with the same timestamp.
 */
public record HBaseTimestampAllocator(DataFolder data) {
    private static final int FORMAT = 1;

    record LastTimestamp(int format, long timestamp) {}

    /** The timestamp is recorded before it is used, since a run that fails may have written some rows. */
    public long next(RevisionFence fence, JobWorkspace workspace) {
        FileLocation file = data.root().resolve("hbase-timestamp.json");
        long last = StoredJson.find(file, LastTimestamp.class, FORMAT)
                .map(LastTimestamp::timestamp)
                .orElse(0L);
        long next = Math.max(last, fence.revision()) + 1;
        try {
            workspace.replaceDocument(file, new LastTimestamp(FORMAT, next));
        } catch (IOException e) {
            throw OpenrecException.because("Cannot write to " + file, e);
        }
        return next;
    }
}
