package dev.openrec.history.generation;

import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.ParquetRowFile;
import java.io.IOException;
import java.io.Serializable;
import org.apache.commons.io.function.IOBiConsumer;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.filter2.predicate.FilterApi;
import org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.parquet.io.api.Binary;

/** Reads one Parquet file of the snapshots that a generation of format 1 stored. */
public record SnapshotParquetFile(FileLocation location) implements Serializable {
    public static final String ENTITY_TYPE = "entityType";
    private static final String ENTITY_ID = "entityId";
    public static final String SNAPSHOT = "snapshot";

    void forEach(EntityKind kind, IOBiConsumer<EntityRef, byte[]> sink) throws IOException {
        read(FilterCompat.get(is(ENTITY_TYPE, kind.toString())), sink);
    }

    void find(EntityRef entity, IOBiConsumer<EntityRef, byte[]> sink) throws IOException {
        read(
                FilterCompat.get(FilterApi.and(is(ENTITY_TYPE, entity.kind().toString()), is(ENTITY_ID, entity.id()))),
                sink);
    }

    private void read(FilterCompat.Filter filter, IOBiConsumer<EntityRef, byte[]> sink) throws IOException {
        new ParquetRowFile(location, "The generation is damaged; rebuild it.")
                .read(
                        filter,
                        row -> sink.accept(
                                new EntityRef(
                                        EntityKind.fromLabel(row.getString(ENTITY_TYPE, 0)),
                                        row.getString(ENTITY_ID, 0)),
                                row.getBinary(SNAPSHOT, 0).getBytesUnsafe()));
    }

    private static FilterPredicate is(String column, String value) {
        return FilterApi.eq(FilterApi.binaryColumn(column), Binary.fromString(value));
    }
}
