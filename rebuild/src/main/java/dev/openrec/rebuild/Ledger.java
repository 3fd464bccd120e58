package dev.openrec.rebuild;

import static org.apache.spark.sql.functions.col;

import dev.openrec.core.message.EntityType;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** The resolved mutations of a history, as {@link LedgerRow}s. */
record Ledger(Cluster cluster, Dataset<Row> all) {
    Dataset<Row> of(EntityType type) {
        return all.where(col(LedgerRow.ENTITY_TYPE).equalTo(type.toString()));
    }
}
