package dev.openrec.stores.export;

import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.snapshot.SnapshotView;
import dev.openrec.stores.generation.Generation;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Writes a generation's snapshots out, one kind of entity after the other, holding one at a time. */
public record Export(Generation generation, List<EntityKind> kinds, Format format) {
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
            generation.forEachSnapshot(kinds, (entity, json) -> {
                out.write(json);
                out.write('\n');
            });
        } else {
            List<SnapshotColumn> filled = SnapshotColumn.of(generation.manifest(), kinds);
            List<TableColumn> columns =
                    filled.stream().map(SnapshotColumn::column).toList();
            Table table = format == Format.CSV
                    ? new CsvTable(0, out)
                            .withHeader(columns.stream().map(TableColumn::name).toList())
                    : new ParquetTable(CarriedColumns.NONE, columns, out);
            generation.forEachSnapshot(kinds, (entity, json) -> {
                SnapshotView snapshot = SnapshotView.parse(json);
                table.add(filled.stream()
                        .map(column -> column.reader().from(snapshot))
                        .toList());
            });
            table.finish();
        }
        out.flush();
    }
}
