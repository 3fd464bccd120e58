package dev.openrec.serving.hbase;

import dev.openrec.core.message.EntityType;
import java.io.Serializable;

/** Where the tables are. {@code quorum} is ZooKeeper's: hosts, each with an optional port, joined by commas. */
public record HBaseAddress(String quorum, String znodeParent, String tablePrefix) implements Serializable {
    String table(EntityType type) {
        return tablePrefix + type;
    }

    @Override
    public String toString() {
        return "HBase " + tablePrefix + "* at " + quorum + znodeParent;
    }
}
