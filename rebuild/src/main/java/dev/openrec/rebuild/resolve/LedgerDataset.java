package dev.openrec.rebuild.resolve;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.EpochTime;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.Message;
import dev.openrec.history.daily.DailyFeaturesManifest;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.tables.GenerationBucket;
import dev.openrec.history.tables.GenerationBucketReader;
import dev.openrec.history.tables.LedgerRecord;
import dev.openrec.history.tables.LedgerTable;
import dev.openrec.rebuild.spark.BatchSparkSession;
import dev.openrec.rebuild.spark.CurrentSparkTask;
import java.io.Serializable;
import java.time.LocalDate;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.spark.api.java.JavaRDD;

/**
 * The winners of a ledger as Spark data sets, for the jobs that need all of them.
 *
 * @param root the data folder
 */
public record LedgerDataset(BatchSparkSession cluster, FileLocation root, List<GenerationBucket> buckets) {
    private interface LedgerScan<T> extends Serializable {
        Iterator<T> of(LedgerTable ledger);
    }

    public JavaRDD<Event> liveEventsUpTo(long epochSecond) {
        return liveEvents().map(LedgerRecord::event).filter(event -> event.time() <= epochSecond);
    }

    /** Returns a checksum of the live events of each day that has any. */
    public NavigableMap<LocalDate, DailyFeaturesManifest.EventChecksum> eventChecksumsByDay() {
        NavigableMap<LocalDate, DailyFeaturesManifest.EventChecksum> checksums = new TreeMap<>();
        liveEvents()
                .mapToPair(event -> new scala.Tuple2<>(
                        EpochTime.dayOf(event.version().businessTime()),
                        new DailyFeaturesManifest.EventChecksum(
                                1, event.version().digest())))
                .reduceByKeyLocally(DailyFeaturesManifest.EventChecksum::plus)
                .forEach(checksums::put);
        return checksums;
    }

    public JavaRDD<Message> liveItems() {
        return itemWinners().filter(item -> !item.version().deleted()).map(LedgerRecord::profileMessage);
    }

    public List<String> deletedItemIds() {
        return itemWinners()
                .filter(item -> item.version().deleted())
                .map(item -> item.mutation().identity())
                .collect();
    }

    private JavaRDD<LedgerRecord> liveEvents() {
        return scan(LedgerTable::eventWinners).filter(event -> !event.version().deleted());
    }

    private JavaRDD<LedgerRecord> itemWinners() {
        return scan(ledger -> PeekingIterator.mapping(ledger.profiles(EntityType.ITEM), PeekingIterator::next));
    }

    private <T> JavaRDD<T> scan(LedgerScan<T> scan) {
        FileLocation dataFolder = root;
        return cluster.context()
                .parallelize(buckets, Math.min(buckets.size(), 2 * cluster.partitions()))
                .flatMap(bucket -> {
                    GenerationBucketReader reader = new GenerationBucketReader(dataFolder, bucket);
                    CurrentSparkTask.onCompletion(reader::close);
                    return scan.of(reader.ledger());
                });
    }
}
