package dev.openrec.stores.generation;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.files.StoredJson;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.FileStatus;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.filter2.predicate.FilterApi;
import org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.example.GroupReadSupport;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;

/** One rebuild's output, read without Spark. */
public record Generation(String id, Location folder) {
    public static final String ENTITY_TYPE = "entityType";
    public static final String ENTITY_ID = "entityId";
    public static final String SNAPSHOT = "snapshot";

    static final String MANIFEST = "manifest.json";

    private static final String SNAPSHOTS = "snapshots";
    private static final String MUTATIONS = "mutations";

    /** Takes snapshots one at a time. */
    public interface SnapshotSink {
        void accept(byte[] json) throws IOException;
    }

    public Location snapshots() {
        return folder.resolve(SNAPSHOTS);
    }

    public Location mutations() {
        return folder.resolve(MUTATIONS);
    }

    public Manifest manifest() {
        Location file = folder.resolve(MANIFEST);
        try {
            return StoredJson.read(file.readAll(), Manifest.class, Manifest.FORMAT);
        } catch (IOException e) {
            throw OpenrecException.because("Cannot read " + file, e);
        }
    }

    /** The Parquet files that are there now, relative to the folder. */
    public List<String> listParts() throws IOException {
        List<String> parts = new ArrayList<>();
        for (String table : List.of(MUTATIONS, SNAPSHOTS)) {
            for (FileStatus file : folder.resolve(table).list()) {
                if (file.getPath().getName().endsWith(".parquet")) {
                    parts.add(table + "/" + file.getPath().getName());
                }
            }
        }
        return parts;
    }

    /** Files are sorted by entity, so Parquet's page index leads straight to it. */
    public Optional<byte[]> find(Entity entity) throws IOException {
        List<byte[]> found = new ArrayList<>();
        read(FilterApi.and(is(ENTITY_TYPE, entity.kind().toString()), is(ENTITY_ID, entity.id())), found::add);
        return found.stream().findFirst();
    }

    public void forEachSnapshot(EntityKind kind, SnapshotSink sink) throws IOException {
        read(is(ENTITY_TYPE, kind.toString()), sink);
    }

    private void read(FilterPredicate filter, SnapshotSink sink) throws IOException {
        for (String part : manifest().parts()) {
            if (part.startsWith(SNAPSHOTS)) {
                Location file = folder.resolve(part);
                try (ParquetReader<Group> rows = ParquetReader.builder(new GroupReadSupport(), file.path())
                        .withConf(Location.hadoopConfiguration())
                        .withFilter(FilterCompat.get(filter))
                        .usePageChecksumVerification()
                        .build()) {
                    for (Group row = next(rows, file); row != null; row = next(rows, file)) {
                        sink.accept(row.getBinary(SNAPSHOT, 0).getBytes());
                    }
                }
            }
        }
    }

    private @Nullable Group next(ParquetReader<Group> rows, Location file) {
        try {
            return rows.read();
        } catch (IOException | RuntimeException e) {
            throw OpenrecException.because("Generation " + id + " is damaged; rebuild it. Cannot read " + file, e);
        }
    }

    private static FilterPredicate is(String column, String value) {
        return FilterApi.eq(FilterApi.binaryColumn(column), Binary.fromString(value));
    }
}
