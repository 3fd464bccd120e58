package dev.openrec.history.generation;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.ParquetRowFile;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.filter2.predicate.FilterApi;
import org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;

/** The snapshots of a generation of format 1, which stored them in Parquet files. */
record ParquetGenerationSnapshots(List<FileLocation> files) implements GenerationSnapshots {
    private static final String ENTITY_TYPE = "entityType";
    private static final String ENTITY_ID = "entityId";
    private static final String SNAPSHOT = "snapshot";

    static ParquetGenerationSnapshots of(RebuildGeneration generation, RebuildGenerationManifest manifest) {
        return new ParquetGenerationSnapshots(requireNonNull(manifest.parts()).stream()
                .filter(part -> part.startsWith("snapshots"))
                .map(generation.folder()::resolve)
                .toList());
    }

    @Override
    public Optional<byte[]> find(EntityRef entity) {
        FilterPredicate wanted = FilterApi.and(is(ENTITY_TYPE, entity.kind().toString()), is(ENTITY_ID, entity.id()));
        for (FileLocation file : files) {
            try (PartReader rows = open(file, wanted)) {
                Supplier<byte[]> found = rows.next();
                if (found != null) {
                    return Optional.of(found.get());
                }
            }
        }
        return Optional.empty();
    }

    @Override
    public List<Part> parts(EntityKind kind) {
        return files.stream()
                .<Part>map(file -> () -> open(file, is(ENTITY_TYPE, kind.toString())))
                .toList();
    }

    /** Checks only each file's footer. Parquet verifies a page when it reads the page. */
    @Override
    public void verify() {
        for (FileLocation file : files) {
            try (PartReader noRows = open(file, is(ENTITY_TYPE, ""))) {
                noRows.next();
            }
        }
    }

    private static PartReader open(FileLocation file, FilterPredicate filter) {
        ParquetRowFile.Reader rows =
                new ParquetRowFile(file, "The generation is damaged; rebuild it.").open(FilterCompat.get(filter));
        return new PartReader() {
            @Override
            public @Nullable Supplier<byte[]> next() {
                Group row = rows.next();
                if (row == null) {
                    return null;
                }
                byte[] json = row.getBinary(SNAPSHOT, 0).getBytes();
                return () -> json;
            }

            @Override
            public void close() {
                rows.close();
            }
        };
    }

    private static FilterPredicate is(String column, String value) {
        return FilterApi.eq(FilterApi.binaryColumn(column), Binary.fromString(value));
    }
}
