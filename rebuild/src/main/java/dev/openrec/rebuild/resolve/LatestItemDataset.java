package dev.openrec.rebuild.resolve;

import static org.apache.spark.sql.functions.col;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.rebuild.spark.SparkCluster;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;

/** The winning mutation of each item, on Spark. */
public final class LatestItemDataset {
    private final Dataset<Row> rows;

    public LatestItemDataset(LedgerDataset ledger) {
        rows = ledger.rowsOf(EntityType.ITEM).where(col(LedgerRow.WON));
    }

    public List<String> deletedIds() {
        return rows.where(col(LedgerRow.DELETED))
                .select(LedgerRow.IDENTITY)
                .as(Encoders.STRING())
                .collectAsList();
    }

    public JavaRDD<Message> live() {
        return SparkCluster.rowsOf(rows.where(LedgerRow.isLive()).select(LedgerRow.MESSAGE))
                .map(row -> Message.parseValidated(row.getBinary(0), EntityType.ITEM));
    }
}
