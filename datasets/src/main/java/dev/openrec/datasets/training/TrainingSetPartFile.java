package dev.openrec.datasets.training;

import dev.openrec.core.feature.EntityKind;
import dev.openrec.datasets.export.CsvTableWriter;
import dev.openrec.datasets.training.PointInTimeJoin.Features;
import dev.openrec.datasets.training.PointInTimeJoin.Match;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.table.ParquetTableWriter;
import dev.openrec.history.table.PassThroughParquetReader;
import dev.openrec.history.table.PassThroughRow;
import dev.openrec.history.table.TableWriter;
import dev.openrec.rebuild.spark.BatchSparkSession;
import dev.openrec.rebuild.spark.KeyedShuffle;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/**
 * One file of a training set: the labels of one chunk in their original order, with their features.
 *
 * @param withEvents for each kind of entity, the number of labels whose entity had an event at the label's time
 */
record TrainingSetPartFile(
        int number, FileLocation file, long rows, Map<EntityKind, Long> withEvents, long escapedCells)
        implements Serializable {
    /** The row number of an empty end marker. Every chunk gets one, so that a chunk without matches is written too. */
    private static final int END = Integer.MAX_VALUE;

    /** The columns and format of every file. {@code labelColumns} is the number of the labels' own columns. */
    record OutputSchema(int labelColumns, SelectedFeatures selected, TrainingSetDestination.Format format)
            implements Serializable {}

    /** Returns the files in the order of their chunks. */
    static List<TrainingSetPartFile> writeAll(
            List<StagedLabelChunk> chunks, JavaRDD<Match> matches, OutputSchema schema, BatchSparkSession cluster) {
        JavaRDD<Match> ends =
                cluster.context().parallelize(chunks, 1).map(chunk -> new Match(chunk.number(), END, new byte[0]));
        FileLocation folder = chunks.get(0).folder();
        JavaRDD<KeyedShuffle.Group> byChunk = KeyedShuffle.groupAndSort(
                cluster,
                matches.union(ends),
                (match, records) -> records.add("" + match.chunk(), match.row(), match.features()));
        List<TrainingSetPartFile> parts = byChunk.map(group ->
                        write(new StagedLabelChunk(Integer.parseInt(group.key()), folder), group.records(), schema))
                .collect();
        return parts.stream()
                .sorted(Comparator.comparingInt(TrainingSetPartFile::number))
                .toList();
    }

    /** Writes to a file with a random name, since Spark may run a task twice. */
    private static TrainingSetPartFile write(
            StagedLabelChunk chunk, PeekingIterator<byte[]> records, OutputSchema schema) throws IOException {
        FileLocation file = chunk.folder().resolve(UUID.randomUUID().toString());
        PeekingIterator<Features> matches = PeekingIterator.generate(() -> {
            byte[] record = records.next();
            return record.length == 0 ? null : Features.read(record);
        });
        Map<EntityKind, Long> withEvents = new TreeMap<>();
        try (PassThroughParquetReader labels = new PassThroughParquetReader(chunk.rows());
                OutputStream out = file.create()) {
            TableWriter table = schema.format() == TrainingSetDestination.Format.CSV
                    ? new CsvTableWriter(schema.labelColumns(), out)
                    : new ParquetTableWriter(
                            labels.columns().first(schema.labelColumns()),
                            schema.selected().columns(),
                            out);
            int rows = 0;
            for (PassThroughRow label = labels.next(); label != null; label = labels.next()) {
                int row = rows++;
                Map<EntityKind, List<@Nullable Object>> values = new TreeMap<>();
                for (Features match; (match = matches.nextIf(next -> next.row() == row)) != null; ) {
                    values.put(match.kind(), match.values());
                    withEvents.merge(match.kind(), match.sawEvents() ? 1L : 0L, Long::sum);
                }
                table.add(label, cells(schema.selected(), values));
            }
            table.finish();
            long escapedCells = table instanceof CsvTableWriter csv ? csv.escapedPassThroughCells() : 0;
            return new TrainingSetPartFile(chunk.number(), file, rows, withEvents, escapedCells);
        }
    }

    /** Returns null cells for a kind of entity that the label does not name. */
    private static List<@Nullable Object> cells(
            SelectedFeatures selected, Map<EntityKind, List<@Nullable Object>> values) {
        List<@Nullable Object> cells = new ArrayList<>(selected.features().size());
        for (SelectedFeatures.FeatureColumn feature : selected.features()) {
            List<@Nullable Object> ofKind = values.get(feature.kind());
            cells.add(ofKind == null ? null : ofKind.get(feature.index()));
        }
        return cells;
    }
}
