package dev.openrec.stores.history;

import dev.openrec.core.message.EntityType;
import java.io.Serializable;

/**
 * One finished file, as it was when listed.
 *
 * @param path relative to the history folder
 */
public record HistoryFile(String path, long size, long modifiedMillis) implements Serializable {
    EntityType entityType() {
        return EntityType.labelled(path.substring(0, path.indexOf('/'))).orElseThrow();
    }
}
