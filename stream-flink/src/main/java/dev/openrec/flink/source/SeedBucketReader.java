package dev.openrec.flink.source;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.store.StateKeyOwner;
import dev.openrec.flink.job.EntityStateBatch;
import dev.openrec.flink.job.FlinkKeyedRecord;
import dev.openrec.flink.job.FlinkRecordKeys;
import dev.openrec.flink.job.ParsedSourceRecord;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.sorted.SortedEntry;
import dev.openrec.history.sorted.SortedTableReader;
import dev.openrec.history.tables.GenerationBucketReader;
import dev.openrec.stream.flush.FlushPriority;
import dev.openrec.stream.seed.StateSeedBucket;
import dev.openrec.stream.state.HBaseOutput;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Reads one bucket of a seed as records for the keyed operators. Events' winners and entity state are sent as they are
 * stored, and profiles as messages.
 */
final class SeedBucketReader implements AutoCloseable {
    /** A Flink key with more state than this gets several batches. */
    private static final int MAX_BATCH_BYTES = 64 << 10;

    private final GenerationBucketReader tables;
    private final Iterator<FlinkKeyedRecord> records;

    private record KeyedStateRecord(String flinkKey, SortedEntry record) {}

    /** Reads no file yet. */
    SeedBucketReader(CoordinatorToReaderCommand.LoadBucket command, HBaseOutput hbase) {
        StateSeedBucket bucket = command.bucket();
        GenerationBucketReader opened = bucket.open();
        Function<EntityType, Iterator<FlinkKeyedRecord>> profiles = type -> PeekingIterator.mapping(
                bucket.profiles(opened, type),
                message -> ParsedSourceRecord.encode(message, null, hbase, FlushPriority.WITH_REPUBLISH));
        List<Supplier<Iterator<FlinkKeyedRecord>>> parts = List.of(
                () -> PeekingIterator.mapping(bucket.eventRecords(opened, hbase), ParsedSourceRecord::encode),
                () -> batchesOf(opened.state().table(), command.newestCounted()),
                () -> profiles.apply(EntityType.ITEM),
                () -> profiles.apply(EntityType.USER));
        tables = opened;
        records = PeekingIterator.flatMapping(parts.iterator(), Supplier::get);
    }

    /**
     * Emits about {@code maxBytes}, and returns whether the bucket has more.
     *
     * @throws DamagedFileException instead of emitting a damaged record
     */
    boolean readSome(long maxBytes, Consumer<FlinkKeyedRecord> output) {
        for (long bytes = 0; bytes < maxBytes && records.hasNext(); ) {
            FlinkKeyedRecord record = records.next();
            bytes += record.body().length;
            output.accept(record);
        }
        return records.hasNext();
    }

    @Override
    public void close() {
        tables.close();
    }

    private static Iterator<FlinkKeyedRecord> batchesOf(SortedTableReader state, long newestCounted) {
        PeekingIterator<KeyedStateRecord> keyed = PeekingIterator.mapping(
                PeekingIterator.flatMapping(StateKeyOwner.PREFIXES.iterator(), prefix -> state.scan(prefix.start())),
                record -> new KeyedStateRecord(FlinkRecordKeys.of(StateKeyOwner.of(record.key())), record));
        return PeekingIterator.generate(() -> keyed.hasNext() ? nextBatch(keyed, newestCounted) : null);
    }

    private static FlinkKeyedRecord nextBatch(PeekingIterator<KeyedStateRecord> keyed, long newestCounted) {
        String flinkKey = keyed.peek().flinkKey;
        List<SortedEntry> batch = new ArrayList<>();
        long bytes = 0;
        while (bytes < MAX_BATCH_BYTES
                && keyed.hasNext()
                && keyed.peek().flinkKey.equals(flinkKey)) {
            SortedEntry record = keyed.next().record;
            bytes += record.key().length + record.presentValue().length;
            batch.add(record);
        }
        return ParsedSourceRecord.encode(flinkKey, new EntityStateBatch(newestCounted, batch));
    }
}
