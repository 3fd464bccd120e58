package dev.openrec.history.table;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.feature.ValueType;
import dev.openrec.history.files.HadoopSettings;
import dev.openrec.history.files.ParquetStreamOutput;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/** Writes a table as one Parquet file. */
public final class ParquetTableWriter implements TableWriter {
    private static final long ROW_GROUP_BYTES = 32 << 20;

    private static final String ELEMENT = "element";

    private final ParquetWriter<Row> writer;

    private record Row(PassThroughRow passThrough, List<? extends @Nullable Object> cells) {}

    public ParquetTableWriter(PassThroughColumns passThrough, List<TableColumn> columns, OutputStream out)
            throws IOException {
        writer = new Builder(out, new RowWriteSupport(passThrough, columns))
                .withConf(new Configuration(HadoopSettings.configuration()))
                .withCompressionCodec(CompressionCodecName.SNAPPY)
                .withRowGroupSize(ROW_GROUP_BYTES)
                .build();
    }

    @Override
    public void add(PassThroughRow passThrough, List<? extends @Nullable Object> cells) throws IOException {
        writer.write(new Row(passThrough, cells));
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
            case TEXT_LIST ->
                Types.optionalList()
                        .element(typeOf(new TableColumn(ELEMENT, ValueType.TEXT)))
                        .named(column.name());
            case DOUBLE_LIST ->
                Types.optionalList()
                        .element(typeOf(new TableColumn(ELEMENT, ValueType.DOUBLE)))
                        .named(column.name());
            case DOUBLE_MAP ->
                Types.optionalMap()
                        .key(PrimitiveTypeName.BINARY)
                        .as(LogicalTypeAnnotation.stringType())
                        .optionalValue(PrimitiveTypeName.DOUBLE)
                        .named(column.name());
        };
    }

    private static void writeField(RecordConsumer out, String name, int index, Object value) {
        out.startField(name, index);
        if (value instanceof Double number) {
            out.addDouble(number);
        } else if (value instanceof Long integer) {
            out.addLong(integer);
        } else if (value instanceof List<?> list) {
            writeRepeated(out, "list", list, element -> writeField(out, ELEMENT, 0, element));
        } else if (value instanceof Map<?, ?> map) {
            writeRepeated(out, "key_value", map.entrySet(), entry -> {
                writeField(out, "key", 0, entry.getKey());
                writeField(out, "value", 1, entry.getValue());
            });
        } else {
            out.addBinary(Binary.fromString((String) value));
        }
        out.endField(name, index);
    }

    /** Writes a list or a map in Parquet's standard layout: a group that holds one repeated group. */
    private static <T> void writeRepeated(
            RecordConsumer out, String name, Collection<T> elements, Consumer<T> writeFields) {
        out.startGroup();
        if (!elements.isEmpty()) {
            out.startField(name, 0);
            for (T element : elements) {
                out.startGroup();
                writeFields.accept(element);
                out.endGroup();
            }
            out.endField(name, 0);
        }
        out.endGroup();
    }

    private static final class RowWriteSupport extends WriteSupport<Row> {
        private final PassThroughColumns passThrough;
        private final MessageType schema;
        private @Nullable RecordConsumer consumer;

        RowWriteSupport(PassThroughColumns passThrough, List<TableColumn> columns) {
            this.passThrough = passThrough;
            this.schema = new MessageType(
                    "snapshot",
                    Stream.concat(
                                    passThrough.fields().stream(),
                                    columns.stream().map(ParquetTableWriter::typeOf))
                            .toList());
        }

        @Override
        @SuppressWarnings("deprecation") // Parquet has deprecated it, but left it abstract.
        public WriteContext init(Configuration configuration) {
            return new WriteContext(schema, passThrough.metadata());
        }

        @Override
        public void prepareForWrite(RecordConsumer recordConsumer) {
            consumer = recordConsumer;
        }

        @Override
        public void write(Row row) {
            RecordConsumer out = requireNonNull(consumer);
            out.startMessage();
            int field = passThrough.fields().size();
            row.passThrough().writeTo(out, field);
            for (Object cell : row.cells()) {
                if (cell != null) {
                    writeField(out, schema.getFieldName(field), field, cell);
                }
                field++;
            }
            out.endMessage();
        }
    }

    private static final class Builder extends ParquetWriter.Builder<Row, Builder> {
        private final RowWriteSupport rows;

        Builder(OutputStream out, RowWriteSupport rows) {
            super(new ParquetStreamOutput(out));
            this.rows = rows;
        }

        @Override
        protected Builder self() {
            return this;
        }

        @Override
        @SuppressWarnings("deprecation") // Parquet has deprecated it, but left it abstract.
        protected WriteSupport<Row> getWriteSupport(Configuration configuration) {
            return rows;
        }
    }
}
