package dev.openrec.rebuild.resolve;

import static org.apache.spark.sql.functions.bit_xor;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.floor;
import static org.apache.spark.sql.functions.max;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.EpochTime;
import dev.openrec.core.message.Event;
import dev.openrec.history.daily.DailyPartitionManifest;
import dev.openrec.rebuild.spark.SparkCluster;
import java.time.LocalDate;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** The events whose winning mutation is not a delete, on Spark. */
public final class LiveEventDataset {
    private final Dataset<Row> rows;

    public LiveEventDataset(LedgerDataset ledger) {
        rows = ledger.rowsOf(EntityType.EVENT).where(LedgerRow.isLive());
    }

    /** Returns the events at or before this epoch second. */
    public JavaRDD<Event> upTo(long time) {
        return SparkCluster.rowsOf(
                        rows.where(col(LedgerRow.BUSINESS_TIME).leq(time)).select(LedgerRow.EVENT))
                .map(row -> EventStructCodec.from(row, 0));
    }

    /** Returns the time of the newest event at or before this epoch second. */
    public OptionalLong newestUpTo(long time) {
        Row newest = rows.where(col(LedgerRow.BUSINESS_TIME).leq(time))
                .agg(max(LedgerRow.BUSINESS_TIME))
                .first();
        return newest.isNullAt(0) ? OptionalLong.empty() : OptionalLong.of(newest.getLong(0));
    }

    /** Returns a checksum of the events of each day that has any. */
    public NavigableMap<LocalDate, DailyPartitionManifest.EventChecksum> sumsByDay() {
        NavigableMap<LocalDate, DailyPartitionManifest.EventChecksum> sums = new TreeMap<>();
        rows.groupBy(floor(col(LedgerRow.BUSINESS_TIME).divide(EpochTime.SECONDS_PER_DAY)))
                .agg(count(LedgerRow.DIGEST), bit_xor(col(LedgerRow.DIGEST)))
                .collectAsList()
                .forEach(day -> sums.put(
                        LocalDate.ofEpochDay(day.getLong(0)),
                        new DailyPartitionManifest.EventChecksum(day.getLong(1), day.getLong(2))));
        return sums;
    }
}
