package dev.openrec.rebuild.resolve;

import static org.apache.spark.sql.functions.bit_xor;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.floor;
import static org.apache.spark.sql.functions.max;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.EpochTime;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.Message;
import dev.openrec.history.daily.DailyFeaturesManifest.EventChecksum;
import dev.openrec.rebuild.spark.BatchSparkSession;
import java.time.LocalDate;
import java.util.List;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;

/** The ledger as a Spark dataset with the columns of {@link LedgerRow}, and the queries that batch jobs run on it. */
public record LedgerDataset(BatchSparkSession cluster, Dataset<Row> all) {
    public Dataset<Row> rowsOf(EntityType type) {
        return all.where(col(LedgerRow.ENTITY_TYPE).equalTo(type.toString()));
    }

    public JavaRDD<Event> liveEventsUpTo(long epochSecond) {
        return BatchSparkSession.rowsOf(liveEventRowsUpTo(epochSecond).select(LedgerRow.EVENT))
                .map(row -> EventStructCodec.from(row, 0));
    }

    public OptionalLong newestEventTimeUpTo(long epochSecond) {
        Row newest =
                liveEventRowsUpTo(epochSecond).agg(max(LedgerRow.BUSINESS_TIME)).first();
        return newest.isNullAt(0) ? OptionalLong.empty() : OptionalLong.of(newest.getLong(0));
    }

    /** Returns a checksum of the live events of each day that has any. */
    public NavigableMap<LocalDate, EventChecksum> eventChecksumsByDay() {
        List<Row> days = liveRowsOf(EntityType.EVENT)
                .groupBy(floor(col(LedgerRow.BUSINESS_TIME).divide(EpochTime.SECONDS_PER_DAY)))
                .agg(count(LedgerRow.DIGEST), bit_xor(col(LedgerRow.DIGEST)))
                .collectAsList();
        NavigableMap<LocalDate, EventChecksum> checksums = new TreeMap<>();
        for (Row day : days) {
            checksums.put(LocalDate.ofEpochDay(day.getLong(0)), new EventChecksum(day.getLong(1), day.getLong(2)));
        }
        return checksums;
    }

    public JavaRDD<Message> liveItems() {
        return BatchSparkSession.rowsOf(liveRowsOf(EntityType.ITEM).select(LedgerRow.MESSAGE))
                .map(row -> Message.parseValidated(row.getBinary(0), EntityType.ITEM));
    }

    public List<String> deletedItemIds() {
        Dataset<Row> deleted = rowsOf(EntityType.ITEM).where(col(LedgerRow.WON).and(col(LedgerRow.DELETED)));
        return deleted.select(LedgerRow.IDENTITY).as(Encoders.STRING()).collectAsList();
    }

    private Dataset<Row> liveRowsOf(EntityType type) {
        return rowsOf(type).where(LedgerRow.isLive());
    }

    private Dataset<Row> liveEventRowsUpTo(long epochSecond) {
        return liveRowsOf(EntityType.EVENT).where(col(LedgerRow.BUSINESS_TIME).leq(epochSecond));
    }
}
