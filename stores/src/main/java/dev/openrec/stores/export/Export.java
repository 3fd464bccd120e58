package dev.openrec.stores.export;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.snapshot.SnapshotView;
import dev.openrec.stores.generation.Generation;
import java.io.BufferedOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;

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
            List<TableColumn> columns = TableColumn.of(generation.manifest(), kinds);
            Table table = format == Format.CSV ? new CsvTable(columns, out) : new ParquetTable(columns, out);
            generation.forEachSnapshot(kinds, (entity, json) -> table.add(SnapshotView.parse(json)));
            table.finish();
        }
        out.flush();
    }

    /** Replaces the file only once the new one is whole. A pipe or a device is simply written to. */
    public void writeTo(File file) throws IOException {
        if (file.exists() && !file.isFile()) {
            try (OutputStream out = new FileOutputStream(file)) {
                writeTo(out);
            }
            return;
        }
        java.nio.file.Path target = file.getCanonicalFile().toPath();
        java.nio.file.Path partial = target.resolveSibling(".openrec-" + UUID.randomUUID() + ".partial");
        Files.createDirectories(requireNonNull(target.getParent()));
        partial.toFile().deleteOnExit();
        try (OutputStream out = Files.newOutputStream(partial)) {
            if (file.exists()) {
                Files.setPosixFilePermissions(partial, Files.getPosixFilePermissions(target));
            }
            writeTo(out);
            Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(partial);
        }
    }
}
