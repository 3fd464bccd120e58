package dev.openrec.stores.history;

import dev.openrec.core.message.EntityType;
import dev.openrec.stores.files.Location;
import java.io.IOException;
import java.io.Serializable;
import org.apache.hadoop.fs.FileStatus;

/**
 * One finished file, as it was when listed.
 *
 * @param path relative to the history folder
 */
public record HistoryFile(String path, long size, long modifiedMillis) implements Serializable {
    /** A file on its own, relative to its folder. */
    public static HistoryFile at(Location file) throws IOException {
        FileStatus status = file.status();
        return new HistoryFile(file.name(), status.getLen(), status.getModificationTime());
    }

    static HistoryFile in(String folder, FileStatus file) {
        return new HistoryFile(folder + "/" + file.getPath().getName(), file.getLen(), file.getModificationTime());
    }

    public EntityType entityType() {
        return EntityType.labelled(path.substring(0, path.indexOf('/'))).orElseThrow();
    }
}
