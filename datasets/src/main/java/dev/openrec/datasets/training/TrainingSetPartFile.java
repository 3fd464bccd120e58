package dev.openrec.datasets.training;

import dev.openrec.core.feature.EntityKind;
import dev.openrec.datasets.export.CsvTableWriter;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.table.ParquetTableWriter;
import dev.openrec.history.table.PassThroughParquetReader;
import dev.openrec.history.table.PassThroughRow;
import dev.openrec.history.table.TableWriter;
import dev.openrec.rebuild.spark.KeyedShuffle;
import dev.openrec.rebuild.spark.PeekingIterator;
import dev.openrec.rebuild.spark.SparkCluster;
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
record TrainingSetPartFile(
        int number, FileLocation file, long rows, Map<EntityKind, Long> withEvents, long escapedCells)
        implements Serializable {
    /** Sorts after every row, and is sent to each chunk so that one without answers is written too. */
    private static final int END = Integer.MAX_VALUE;

    /** How parts are written. {@code labelColumns} is the number of the labels' own columns. */
    record OutputSchema(int labelColumns, SelectedFeatures choice, TrainingSetDestination.Format format)
            implements Serializable {}

    /** In order. */
    static List<TrainingSetPartFile> writeAll(
            List<StagedLabelChunk> chunks,
            JavaRDD<PointInTimeJoin.Match> answers,
            OutputSchema shape,
            SparkCluster cluster) {
        JavaRDD<PointInTimeJoin.Match> ends = cluster.context()
                .parallelize(chunks, 1)
                .map(chunk -> new PointInTimeJoin.Match(chunk.number(), END, new byte[0]));
        FileLocation folder = chunks.get(0).folder();
        return KeyedShuffle.groupAndSort(
                        cluster,
                        answers.union(ends),
                        (answer, records) -> records.add("" + answer.chunk(), answer.row(), answer.features()))
                .map(group ->
                        write(new StagedLabelChunk(Integer.parseInt(group.key()), folder), group.records(), shape))
                .collect()
                .stream()
                .sorted(Comparator.comparingInt(TrainingSetPartFile::number))
                .toList();
    }

    /** Under a name of its own, since Spark may run a task twice. */
    private static TrainingSetPartFile write(
            StagedLabelChunk chunk, PeekingIterator<byte[]> records, OutputSchema shape) throws IOException {
        FileLocation file = chunk.folder().resolve(UUID.randomUUID().toString());
        PeekingIterator<PointInTimeJoin.Features> answers = new PeekingIterator<>() {
            @Override
            protected PointInTimeJoin.@Nullable Features computeNext() {
                byte[] record = records.next();
                return record.length == 0 ? null : PointInTimeJoin.Features.read(record);
            }
        };
        Map<EntityKind, Long> withEvents = new EnumMap<>(EntityKind.class);
        try (PassThroughParquetReader labels = new PassThroughParquetReader(chunk.rows());
                OutputStream out = file.create()) {
            TableWriter table = shape.format() == TrainingSetDestination.Format.CSV
                    ? new CsvTableWriter(shape.labelColumns(), out)
                    : new ParquetTableWriter(
                            labels.columns().first(shape.labelColumns()),
                            shape.choice().columns(),
                            out);
            int rows = 0;
            for (PassThroughRow label = labels.next(); label != null; label = labels.next()) {
                int row = rows++;
                Map<EntityKind, List<Object>> values = new EnumMap<>(EntityKind.class);
                for (PointInTimeJoin.Features answer; (answer = answers.nextIf(next -> next.row() == row)) != null; ) {
                    values.put(answer.kind(), answer.values());
                    withEvents.merge(answer.kind(), answer.sawEvents() ? 1L : 0L, Long::sum);
                }
                table.add(label, cells(shape.choice(), values));
            }
            table.finish();
            return new TrainingSetPartFile(
                    chunk.number(),
                    file,
                    rows,
                    withEvents,
                    table instanceof CsvTableWriter csv ? csv.escapedPassThroughCells() : 0);
        }
    }

    /** Empty for a kind of entity that the label does not name. */
    private static List<@Nullable Object> cells(SelectedFeatures choice, Map<EntityKind, List<Object>> values) {
        List<@Nullable Object> cells = new ArrayList<>(choice.features().size());
        for (SelectedFeatures.FeatureColumn pick : choice.features()) {
            List<Object> ofKind = values.get(pick.kind());
            cells.add(ofKind == null ? null : ofKind.get(pick.index()));
        }
        return cells;
    }
}
