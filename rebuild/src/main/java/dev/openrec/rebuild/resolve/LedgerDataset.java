package dev.openrec.rebuild.resolve;

import static org.apache.spark.sql.functions.col;

import dev.openrec.core.message.EntityType;
import dev.openrec.rebuild.spark.SparkCluster;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** The ledger as a Spark dataset, with the columns of {@link LedgerRow}. */
public record LedgerDataset(SparkCluster cluster, Dataset<Row> all) {
    public Dataset<Row> rowsOf(EntityType type) {
        return all.where(col(LedgerRow.ENTITY_TYPE).equalTo(type.toString()));
    }
}
