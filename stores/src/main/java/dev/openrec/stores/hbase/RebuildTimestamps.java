package dev.openrec.stores.hbase;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.serving.Fence;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.files.StoredJson;
import dev.openrec.stores.folder.DataFolder;
import dev.openrec.stores.folder.Workspace;
import java.io.IOException;

/**
 * Gives each rebuild a greater cell timestamp than the one before. HBase lets a delete hide a later put with the same
 * timestamp, and a fence's revision stays the same for as long as no stream runs.
 */
public record RebuildTimestamps(DataFolder data) {
    private static final int FORMAT = 1;

    record Last(int format, long timestamp) {}

    /** The timestamp is recorded before it is used, since a run that fails may have written some rows. */
    public long next(Fence fence, Workspace turn) {
        Location file = data.root().resolve("hbase-timestamp.json");
        long last =
                StoredJson.find(file, Last.class, FORMAT).map(Last::timestamp).orElse(0L);
        long next = Math.max(last, fence.revision()) + 1;
        try {
            turn.replace(file, new Last(FORMAT, next));
        } catch (IOException e) {
            throw OpenrecException.because("Cannot write to " + file, e);
        }
        return next;
    }
}
