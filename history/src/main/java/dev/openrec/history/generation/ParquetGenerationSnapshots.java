package dev.openrec.history.generation;

import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.history.files.FileLocation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.function.IOBiConsumer;

/**
 * The snapshots of a generation of format 1, which stored them in Parquet files.
 *
 * @param parts the generation's files, relative to its folder
 */
record ParquetGenerationSnapshots(FileLocation folder, List<String> parts) implements GenerationSnapshots {
    @Override
    public Optional<byte[]> find(EntityRef entity) throws IOException {
        List<byte[]> found = new ArrayList<>();
        for (SnapshotParquetFile file : files()) {
            file.find(entity, (same, json) -> found.add(json));
        }
        return found.stream().findFirst();
    }

    @Override
    public void forEach(List<EntityKind> kindsInOrder, IOBiConsumer<EntityRef, byte[]> sink) throws IOException {
        for (EntityKind kind : kindsInOrder) {
            for (SnapshotParquetFile file : files()) {
                file.forEach(kind, sink);
            }
        }
    }

    private List<SnapshotParquetFile> files() {
        return parts.stream()
                .filter(part -> part.startsWith("snapshots"))
                .map(part -> new SnapshotParquetFile(folder.resolve(part)))
                .toList();
    }
}
