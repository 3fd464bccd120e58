package dev.openrec.datasets.export;

import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.snapshot.SnapshotForDisplay;
import dev.openrec.history.generation.GenerationSnapshots;
import dev.openrec.history.generation.RebuildGeneration;
import dev.openrec.history.table.ParquetTableWriter;
import dev.openrec.history.table.PassThroughColumns;
import dev.openrec.history.table.SnapshotExportColumn;
import dev.openrec.history.table.TableWriter;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes a generation's snapshots as JSON lines, CSV or Parquet, one kind of entity after another. One generation always
 * gives the same bytes.
 */
public record SnapshotExport(RebuildGeneration generation, List<EntityKind> kinds, Format format) {
    public enum Format {
        JSONL,
        CSV,
        PARQUET;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public long snapshotCount() {
        Map<String, Long> counts = generation.manifest().counts().snapshots();
        return kinds.stream()
                .mapToLong(kind -> counts.getOrDefault(kind.toString(), 0L))
                .sum();
    }

    /** Flushes the stream and leaves it open. */
    public void writeTo(OutputStream destination) throws IOException {
        GenerationSnapshots snapshots = generation.snapshots();
        snapshots.verify();
        List<GenerationSnapshots.Part> parts =
                kinds.stream().flatMap(kind -> snapshots.parts(kind).stream()).toList();
        OutputStream out = new BufferedOutputStream(destination, 1 << 16);
        switch (format) {
            case JSONL -> writeJsonLines(parts, out);
            case CSV -> writeCsv(parts, out);
            case PARQUET -> writeParquet(parts, out);
        }
        out.flush();
    }

    private static void writeJsonLines(List<GenerationSnapshots.Part> parts, OutputStream out) throws IOException {
        new ParallelSnapshotReader<List<byte[]>>(batch -> batch, batch -> {
                    for (byte[] json : batch) {
                        out.write(json);
                        out.write('\n');
                    }
                })
                .read(parts);
    }

    private void writeCsv(List<GenerationSnapshots.Part> parts, OutputStream out) throws IOException {
        List<SnapshotExportColumn> columns = SnapshotExportColumn.of(generation.manifest(), kinds);
        new CsvTableWriter(0, out)
                .withHeader(
                        columns.stream().map(source -> source.column().name()).toList())
                .finish();
        new ParallelSnapshotReader<byte[]>(batch -> csvOf(rowsOf(batch, columns)), out::write).read(parts);
    }

    private void writeParquet(List<GenerationSnapshots.Part> parts, OutputStream out) throws IOException {
        List<SnapshotExportColumn> columns = SnapshotExportColumn.of(generation.manifest(), kinds);
        TableWriter table = new ParquetTableWriter(
                PassThroughColumns.NONE,
                columns.stream().map(SnapshotExportColumn::column).toList(),
                out);
        new ParallelSnapshotReader<>(batch -> rowsOf(batch, columns), rows -> addAll(rows, table)).read(parts);
        table.finish();
    }

    private static List<List<@Nullable Object>> rowsOf(List<byte[]> snapshots, List<SnapshotExportColumn> columns)
            throws IOException {
        List<List<@Nullable Object>> rows = new ArrayList<>();
        for (byte[] json : snapshots) {
            SnapshotForDisplay snapshot = SnapshotForDisplay.parse(json);
            List<@Nullable Object> cells = new ArrayList<>(columns.size());
            columns.forEach(column -> cells.add(column.reader().from(snapshot)));
            rows.add(cells);
        }
        return rows;
    }

    private static byte[] csvOf(List<List<@Nullable Object>> rows) throws IOException {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        TableWriter table = new CsvTableWriter(0, text);
        addAll(rows, table);
        table.finish();
        return text.toByteArray();
    }

    private static void addAll(List<List<@Nullable Object>> rows, TableWriter table) throws IOException {
        for (List<@Nullable Object> cells : rows) {
            table.add(cells);
        }
    }
}
