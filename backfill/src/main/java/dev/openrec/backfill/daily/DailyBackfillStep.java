package dev.openrec.backfill.daily;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.FeatureValueCodec;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.EpochTime;
import dev.openrec.core.message.Event;
import dev.openrec.core.state.PointInTimeFeatureSweep;
import dev.openrec.history.daily.DailyFeatureTable;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.PartFileNames;
import dev.openrec.history.table.ParquetTableWriter;
import dev.openrec.history.table.PassThroughColumns;
import dev.openrec.history.table.TableWriter;
import dev.openrec.rebuild.BatchJobContext;
import dev.openrec.rebuild.spark.EntityShuffleKey;
import dev.openrec.rebuild.spark.KeyedShuffle;
import dev.openrec.rebuild.spark.PeekingIterator;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.spark.api.java.JavaRDD;

/** Computes some partitions in one sweep over each entity, and publishes them. */
record DailyBackfillStep(BatchJobContext run, List<DailyBackfillPlan.DuePartition> due) {
    /** A table has fewer entities than events, so this bounds a file's rows. */
    private static final long EVENTS_PER_FILE = 10_000_000;

    /** One partition, as tasks know it. {@code index} is its place among those due. */
    private record PartitionSpec(int index, DailyFeatureTable table, LocalDate day, int files)
            implements Serializable {}

    private record WrittenFile(int partition, int number, FileLocation file, long rows) implements Serializable {}

    /** Each entity's events, oldest first. Spark keeps the shuffle for every step that reads it. */
    static JavaRDD<KeyedShuffle.Group> eventsByEntity(BatchJobContext run, List<DailyBackfillPlan.DuePartition> all) {
        Set<EntityKind> kinds =
                EnumSet.copyOf(all.stream().map(one -> one.table().kind()).toList());
        long end = EpochTime.lastSecondOf(all.get(all.size() - 1).day());
        return KeyedShuffle.groupAndSort(run.cluster(), run.liveEvents().upTo(end), (event, records) -> {
            byte[] record = MutationCodec.write(new ByteWriter(96), event).toBytes();
            for (Entity entity : Entity.namedBy(event)) {
                if (kinds.contains(entity.kind())) {
                    records.add(EntityShuffleKey.of(entity), event.time(), record);
                }
            }
        });
    }

    /** Returns how many rows each kind of entity got. */
    Map<EntityKind, Long> run(String name, JavaRDD<KeyedShuffle.Group> entities) throws IOException {
        Catalog catalog = run.catalog();
        FileLocation scratch = run.staging().resolve("daily");
        List<PartitionSpec> wanted = new ArrayList<>();
        due.forEach(one -> wanted.add(new PartitionSpec(
                wanted.size(), one.table(), one.day(), (int) (1 + one.events().count() / EVENTS_PER_FILE))));
        Map<EntityKind, List<PartitionSpec>> byKind =
                wanted.stream().collect(Collectors.groupingBy(one -> one.table().kind()));
        JavaRDD<KeyedShuffle.Group> files = KeyedShuffle.groupAndSort(
                run.cluster(), entities, (entity, rows) -> sweep(entity, catalog, byKind, rows));
        Map<Integer, List<WrittenFile>> written = run
                .cluster()
                .runStep(
                        name,
                        () -> files.map(rows -> write(rows, wanted, catalog, scratch))
                                .collect())
                .stream()
                .collect(Collectors.groupingBy(WrittenFile::partition));

        Map<EntityKind, Long> rows = new EnumMap<>(EntityKind.class);
        for (PartitionSpec one : wanted) {
            // Without a file, readers would not know the columns.
            List<WrittenFile> parts = written.containsKey(one.index())
                    ? requireNonNull(written.get(one.index()))
                    : List.of(write(one, 0, Collections.emptyIterator(), catalog, scratch));
            rows.merge(
                    one.table().kind(), publish(due.get(one.index()), parts, scratch.resolve("partition")), Long::sum);
        }
        scratch.deleteRecursively();
        return rows;
    }

    private long publish(DailyBackfillPlan.DuePartition one, List<WrittenFile> parts, FileLocation staged)
            throws IOException {
        for (WrittenFile part : parts) {
            part.file().moveTo(staged.resolve(PartFileNames.parquet(part.number())));
        }
        long rows = parts.stream().mapToLong(WrittenFile::rows).sum();
        run.workspace().checkLeaseHeld();
        one.table().commit(staged, one.day(), run.catalog(), one.events(), rows);
        return rows;
    }

    private static void sweep(
            KeyedShuffle.Group group,
            Catalog catalog,
            Map<EntityKind, List<PartitionSpec>> byKind,
            KeyedShuffle.Collector rows) {
        Entity entity = EntityShuffleKey.entityOf(group.key());
        PeekingIterator<Event> events =
                PeekingIterator.mapping(group.records(), record -> MutationCodec.readEvent(new ByteReader(record)));
        PointInTimeFeatureSweep sweep = new PointInTimeFeatureSweep(catalog, entity);
        for (PartitionSpec one : byKind.getOrDefault(entity.kind(), List.of())) {
            long end = EpochTime.lastSecondOf(one.day());
            sweep.moveTo(end);
            for (Event event; (event = events.nextIf(next -> next.time() <= end)) != null; ) {
                sweep.change(event, 1);
            }
            if (sweep.hasEvents()) {
                rows.add(
                        one.index() + "/" + Math.floorMod(entity.id().hashCode(), one.files()),
                        0,
                        FeatureValueCodec.write(new ByteWriter(256).text(entity.id()), sweep.values())
                                .toBytes());
            }
        }
    }

    private static WrittenFile write(
            KeyedShuffle.Group rows, List<PartitionSpec> wanted, Catalog catalog, FileLocation scratch)
            throws IOException {
        String[] key = rows.key().split("/", 2);
        return write(wanted.get(Integer.parseInt(key[0])), Integer.parseInt(key[1]), rows.records(), catalog, scratch);
    }

    /** Under a name of its own, since Spark may run a task twice. */
    private static WrittenFile write(
            PartitionSpec one, int number, Iterator<byte[]> rows, Catalog catalog, FileLocation scratch)
            throws IOException {
        FileLocation file = scratch.resolve(UUID.randomUUID().toString());
        long count = 0;
        try (OutputStream out = file.create()) {
            TableWriter table =
                    new ParquetTableWriter(PassThroughColumns.NONE, one.table().columns(catalog), out);
            for (; rows.hasNext(); count++) {
                ByteReader row = new ByteReader(rows.next());
                table.add(DailyFeatureTable.row(row.text(), one.day(), catalog, FeatureValueCodec.read(row)));
            }
            table.finish();
        }
        return new WrittenFile(one.index(), number, file, count);
    }
}
