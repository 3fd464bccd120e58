package dev.openrec.datasets.daily;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.codec.ValueCodec;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.EpochTime;
import dev.openrec.core.message.Event;
import dev.openrec.core.state.ActivitySweep;
import dev.openrec.rebuild.BatchRun;
import dev.openrec.rebuild.Cursor;
import dev.openrec.rebuild.EntityKey;
import dev.openrec.rebuild.Groups;
import dev.openrec.stores.daily.DailyTable;
import dev.openrec.stores.export.CarriedColumns;
import dev.openrec.stores.export.ParquetTable;
import dev.openrec.stores.export.Table;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.files.PartFiles;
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
record DailyStep(BatchRun run, List<DailyPlan.Due> due) {
    /** A table has fewer entities than events, so this bounds a file's rows. */
    private static final long EVENTS_PER_FILE = 10_000_000;

    /** One partition, as tasks know it. {@code index} is its place among those due. */
    private record Wanted(int index, DailyTable table, LocalDate day, int files) implements Serializable {}

    private record Written(int partition, int number, Location file, long rows) implements Serializable {}

    /** Each entity's events, oldest first. Spark keeps the shuffle for every step that reads it. */
    static JavaRDD<Groups.Group> eventsByEntity(BatchRun run, List<DailyPlan.Due> all) {
        Set<EntityKind> kinds =
                EnumSet.copyOf(all.stream().map(one -> one.table().kind()).toList());
        long end = EpochTime.lastSecondOf(all.get(all.size() - 1).day());
        return Groups.of(run.cluster(), run.liveEvents().upTo(end), (event, records) -> {
            byte[] record = MutationCodec.write(new ByteWriter(96), event).toBytes();
            for (Entity entity : Entity.namedBy(event)) {
                if (kinds.contains(entity.kind())) {
                    records.add(EntityKey.of(entity), event.time(), record);
                }
            }
        });
    }

    /** Returns how many rows each kind of entity got. */
    Map<EntityKind, Long> run(String name, JavaRDD<Groups.Group> entities) throws IOException {
        Catalog catalog = run.catalog();
        Location scratch = run.staging().resolve("daily");
        List<Wanted> wanted = new ArrayList<>();
        due.forEach(one -> wanted.add(new Wanted(
                wanted.size(), one.table(), one.day(), (int) (1 + one.events().count() / EVENTS_PER_FILE))));
        Map<EntityKind, List<Wanted>> byKind =
                wanted.stream().collect(Collectors.groupingBy(one -> one.table().kind()));
        JavaRDD<Groups.Group> files =
                Groups.of(run.cluster(), entities, (entity, rows) -> sweep(entity, catalog, byKind, rows));
        Map<Integer, List<Written>> written =
                run
                        .cluster()
                        .step(
                                name,
                                () -> files.map(rows -> write(rows, wanted, catalog, scratch))
                                        .collect())
                        .stream()
                        .collect(Collectors.groupingBy(Written::partition));

        Map<EntityKind, Long> rows = new EnumMap<>(EntityKind.class);
        for (Wanted one : wanted) {
            // Without a file, readers would not know the columns.
            List<Written> parts = written.containsKey(one.index())
                    ? requireNonNull(written.get(one.index()))
                    : List.of(write(one, 0, Collections.emptyIterator(), catalog, scratch));
            rows.merge(
                    one.table().kind(), publish(due.get(one.index()), parts, scratch.resolve("partition")), Long::sum);
        }
        scratch.deleteAll();
        return rows;
    }

    private long publish(DailyPlan.Due one, List<Written> parts, Location staged) throws IOException {
        for (Written part : parts) {
            part.file().moveTo(staged.resolve(PartFiles.parquet(part.number())));
        }
        long rows = parts.stream().mapToLong(Written::rows).sum();
        run.workspace().check();
        one.table().publish(staged, one.day(), run.catalog(), one.events(), rows);
        return rows;
    }

    private static void sweep(
            Groups.Group group, Catalog catalog, Map<EntityKind, List<Wanted>> byKind, Groups.Sink rows) {
        Entity entity = EntityKey.entityOf(group.key());
        Cursor<Event> events =
                Cursor.mapping(group.records(), record -> MutationCodec.readEvent(new ByteReader(record)));
        ActivitySweep sweep = new ActivitySweep(catalog, entity);
        for (Wanted one : byKind.getOrDefault(entity.kind(), List.of())) {
            long end = EpochTime.lastSecondOf(one.day());
            sweep.moveTo(end);
            for (Event event; (event = events.nextIf(next -> next.time() <= end)) != null; ) {
                sweep.change(event, 1);
            }
            if (sweep.hasEvents()) {
                rows.add(
                        one.index() + "/" + Math.floorMod(entity.id().hashCode(), one.files()),
                        0,
                        ValueCodec.write(new ByteWriter(256).text(entity.id()), sweep.values())
                                .toBytes());
            }
        }
    }

    private static Written write(Groups.Group rows, List<Wanted> wanted, Catalog catalog, Location scratch)
            throws IOException {
        String[] key = rows.key().split("/", 2);
        return write(wanted.get(Integer.parseInt(key[0])), Integer.parseInt(key[1]), rows.records(), catalog, scratch);
    }

    /** Under a name of its own, since Spark may run a task twice. */
    private static Written write(Wanted one, int number, Iterator<byte[]> rows, Catalog catalog, Location scratch)
            throws IOException {
        Location file = scratch.resolve(UUID.randomUUID().toString());
        long count = 0;
        try (OutputStream out = file.create()) {
            Table table = new ParquetTable(CarriedColumns.NONE, one.table().columns(catalog), out);
            for (; rows.hasNext(); count++) {
                ByteReader row = new ByteReader(rows.next());
                table.add(DailyTable.row(row.text(), one.day(), catalog, ValueCodec.read(row)));
            }
            table.finish();
        }
        return new Written(one.index(), number, file, count);
    }
}
