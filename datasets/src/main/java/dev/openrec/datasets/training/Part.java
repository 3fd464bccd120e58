package dev.openrec.datasets.training;

import dev.openrec.core.feature.EntityKind;
import dev.openrec.rebuild.Cluster;
import dev.openrec.rebuild.Cursor;
import dev.openrec.rebuild.Groups;
import dev.openrec.stores.export.CarriedFile;
import dev.openrec.stores.export.CarriedRow;
import dev.openrec.stores.export.CsvTable;
import dev.openrec.stores.export.ParquetTable;
import dev.openrec.stores.export.Table;
import dev.openrec.stores.files.Location;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/**
 * One chunk's labels, in their order, with their features.
 *
 * @param withEvents for each kind of entity, how many labels saw one of its events
 */
record Part(int number, Location file, long rows, Map<EntityKind, Long> withEvents, long guardedCells)
        implements Serializable {
    /** Sorts after every row, and is sent to each chunk so that one without answers is written too. */
    private static final int END = Integer.MAX_VALUE;

    /** How parts are written. {@code width} is the number of the labels' own columns. */
    record Shape(int width, FeatureChoice choice, Destination.Format format) implements Serializable {}

    /** In order. */
    static List<Part> writeAll(List<Chunk> chunks, JavaRDD<Answers.Answer> answers, Shape shape, Cluster cluster) {
        JavaRDD<Answers.Answer> ends = cluster.context()
                .parallelize(chunks, 1)
                .map(chunk -> new Answers.Answer(chunk.number(), END, new byte[0]));
        Location folder = chunks.get(0).folder();
        return Groups.of(
                        cluster,
                        answers.union(ends),
                        (answer, records) -> records.add("" + answer.chunk(), answer.row(), answer.features()))
                .map(group -> write(new Chunk(Integer.parseInt(group.key()), folder), group.records(), shape))
                .collect()
                .stream()
                .sorted(Comparator.comparingInt(Part::number))
                .toList();
    }

    /** Under a name of its own, since Spark may run a task twice. */
    private static Part write(Chunk chunk, Cursor<byte[]> records, Shape shape) throws IOException {
        Location file = chunk.folder().resolve(UUID.randomUUID().toString());
        Cursor<Answers.Features> answers = new Cursor<>() {
            @Override
            protected Answers.@Nullable Features advance() {
                byte[] record = records.next();
                return record.length == 0 ? null : Answers.Features.read(record);
            }
        };
        Map<EntityKind, Long> withEvents = new EnumMap<>(EntityKind.class);
        try (CarriedFile labels = new CarriedFile(chunk.rows());
                OutputStream out = file.create()) {
            Table table = shape.format() == Destination.Format.CSV
                    ? new CsvTable(shape.width(), out)
                    : new ParquetTable(
                            labels.columns().first(shape.width()),
                            shape.choice().columns(),
                            out);
            int rows = 0;
            for (CarriedRow label = labels.next(); label != null; label = labels.next()) {
                int row = rows++;
                Map<EntityKind, List<Object>> values = new EnumMap<>(EntityKind.class);
                for (Answers.Features answer; (answer = answers.nextIf(next -> next.row() == row)) != null; ) {
                    values.put(answer.kind(), answer.values());
                    withEvents.merge(answer.kind(), answer.sawEvents() ? 1L : 0L, Long::sum);
                }
                table.add(label, cells(shape.choice(), values));
            }
            table.finish();
            return new Part(
                    chunk.number(), file, rows, withEvents, table instanceof CsvTable csv ? csv.carriedGuarded() : 0);
        }
    }

    /** Empty for a kind of entity that the label does not name. */
    private static List<@Nullable Object> cells(FeatureChoice choice, Map<EntityKind, List<Object>> values) {
        List<@Nullable Object> cells = new ArrayList<>(choice.picks().size());
        for (FeatureChoice.Pick pick : choice.picks()) {
            List<Object> ofKind = values.get(pick.kind());
            cells.add(ofKind == null ? null : ofKind.get(pick.index()));
        }
        return cells;
    }
}
