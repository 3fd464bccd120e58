package dev.openrec.stores.export;

import dev.openrec.core.snapshot.SnapshotView;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.files.StreamFile;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;

/** One Parquet file with a typed column for each feature. */
final class ParquetTable implements Table {
    private static final long ROW_GROUP_BYTES = 32 << 20;

    private final List<TableColumn> columns;
    private final MessageType schema;
    private final ParquetWriter<Group> writer;

    ParquetTable(List<TableColumn> columns, OutputStream out) throws IOException {
        this.columns = columns;
        this.schema = new MessageType(
                "snapshot", columns.stream().map(ParquetTable::typeOf).toList());
        this.writer = ExampleParquetWriter.builder(new StreamFile(out))
                .withConf(new Configuration(Location.hadoopConfiguration()))
                .withType(schema)
                .withCompressionCodec(CompressionCodecName.SNAPPY)
                .withRowGroupSize(ROW_GROUP_BYTES)
                .build();
    }

    @Override
    public void add(SnapshotView snapshot) throws IOException {
        Group row = new SimpleGroup(schema);
        for (int i = 0; i < columns.size(); i++) {
            Object value = columns.get(i).reader().from(snapshot);
            if (value instanceof String text) {
                row.add(i, text);
            } else if (value instanceof Long integer) {
                row.add(i, integer.longValue());
            } else if (value instanceof Double number) {
                row.add(i, number.doubleValue());
            }
        }
        writer.write(row);
    }

    @Override
    public void finish() throws IOException {
        writer.close();
    }

    private static Type typeOf(TableColumn column) {
        return switch (column.type()) {
            case TEXT ->
                Types.optional(PrimitiveTypeName.BINARY)
                        .as(LogicalTypeAnnotation.stringType())
                        .named(column.name());
            case INTEGER -> Types.optional(PrimitiveTypeName.INT64).named(column.name());
            case DOUBLE -> Types.optional(PrimitiveTypeName.DOUBLE).named(column.name());
        };
    }
}
