package dev.openrec.serving.hbase;

import dev.openrec.core.message.EntityType;
import java.io.Serializable;

/**
 * Locates openrec's HBase tables. {@code quorum} lists ZooKeeper's hosts, with optional ports, separated by
 * commas.
 */
public record HBaseAddress(String quorum, String znodeParent, String tablePrefix) implements Serializable {
    public String table(EntityType type) {
        return tablePrefix + type;
    }

    @Override
    public String toString() {
        return "HBase " + tablePrefix + "* at " + quorum + znodeParent;
    }
}
