package dev.openrec.datasets.export;

import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.snapshot.SnapshotForDisplay;
import dev.openrec.history.generation.RebuildGeneration;
import dev.openrec.history.table.ParquetTableWriter;
import dev.openrec.history.table.PassThroughColumns;
import dev.openrec.history.table.SnapshotExportColumn;
import dev.openrec.history.table.TableColumn;
import dev.openrec.history.table.TableWriter;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Writes a generation's snapshots as JSON lines, CSV or Parquet, one kind of entity after another. It holds one
 * snapshot in memory at a time.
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
        OutputStream out = new BufferedOutputStream(destination, 1 << 16);
        if (format == Format.JSONL) {
            generation.snapshots().forEach(kinds, (entity, json) -> {
                out.write(json);
                out.write('\n');
            });
        } else {
            List<SnapshotExportColumn> sources = SnapshotExportColumn.of(generation.manifest(), kinds);
            List<TableColumn> columns =
                    sources.stream().map(SnapshotExportColumn::column).toList();
            TableWriter table = format == Format.CSV
                    ? new CsvTableWriter(0, out)
                            .withHeader(columns.stream().map(TableColumn::name).toList())
                    : new ParquetTableWriter(PassThroughColumns.NONE, columns, out);
            generation.snapshots().forEach(kinds, (entity, json) -> {
                SnapshotForDisplay snapshot = SnapshotForDisplay.parse(json);
                table.add(sources.stream()
                        .map(source -> source.reader().from(snapshot))
                        .toList());
            });
            table.finish();
        }
        out.flush();
    }
}
