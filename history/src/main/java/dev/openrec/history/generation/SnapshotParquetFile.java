package dev.openrec.history.generation;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.ParquetRowFile;
import java.io.IOException;
import java.io.Serializable;
import java.util.Iterator;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import org.apache.commons.io.function.IOBiConsumer;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.filter2.predicate.FilterApi;
import org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Writes and reads one Parquet file of a generation's snapshots, one snapshot at a time. */
public record SnapshotParquetFile(FileLocation location) implements Serializable {
    public static final String ENTITY_TYPE = "entityType";
    private static final String ENTITY_ID = "entityId";
    public static final String SNAPSHOT = "snapshot";
    private static final MessageType SCHEMA = MessageTypeParser.parseMessageType(
            "message snapshots { required binary %s (STRING); required binary %s (STRING); required binary %s (STRING); }"
                    .formatted(ENTITY_TYPE, ENTITY_ID, SNAPSHOT));

    /** Verifies the file by reading it back. Pass the snapshots sorted by entity, so that lookups can skip pages. */
    public void write(Iterator<Snapshot> snapshots) throws IOException {
        Checksum written = new CRC32C();
        try (ParquetWriter<Group> writer = ParquetRowFile.writer(location, SCHEMA)
                .withMinRowCountForPageSizeCheck(1)
                .withMaxRowCountForPageSizeCheck(100)
                .withDictionaryEncoding(false)
                .withDictionaryEncoding(ENTITY_TYPE, true)
                .withStatisticsEnabled(SNAPSHOT, false)
                .build()) {
            while (snapshots.hasNext()) {
                Snapshot snapshot = snapshots.next();
                written.update(snapshot.json());
                writer.write(new SimpleGroup(SCHEMA)
                        .append(ENTITY_TYPE, snapshot.entity().kind().toString())
                        .append(ENTITY_ID, snapshot.entity().id())
                        .append(SNAPSHOT, Binary.fromConstantByteArray(snapshot.json())));
            }
        }
        Checksum found = new CRC32C();
        forEach((entity, json) -> found.update(json));
        if (found.getValue() != written.getValue()) {
            throw new OpenrecException(location + " does not read back as it was written. Check the disk.");
        }
    }

    public void forEach(IOBiConsumer<EntityRef, byte[]> sink) throws IOException {
        read(FilterCompat.NOOP, sink);
    }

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
