package dev.openrec.history.generation;

import dev.openrec.core.OpenrecException;
import dev.openrec.history.files.FileChecksums;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.ParquetStreamOutput;
import java.io.IOException;
import java.io.Serializable;
import java.util.BitSet;
import java.util.Map;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReadStore;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.example.DummyRecordConverter;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Verifies or copies one Parquet file of a generation's mutations. */
public record LedgerFileVerifierAndCopier(FileLocation location) implements Serializable {
    /** A file's row count, and the CRC-32C of all its bytes. */
    public record Summary(long rows, long checksum) implements Serializable {}

    /**
     * Compares the file with {@code checksum}. A newly written file has no checksum yet, so every value is decoded
     * instead: Parquet's page checksums do not cover the page headers.
     */
    public Summary verify(@Nullable Long checksum) {
        try (ParquetFileReader reader = open()) {
            long found = FileChecksums.crc32c(location);
            if (checksum == null) {
                decodeAll(reader);
            } else if (checksum != found) {
                throw new IOException("its checksum is not the one that it was written with");
            }
            return new Summary(reader.getRecordCount(), found);
        } catch (IOException | RuntimeException e) {
            throw OpenrecException.because("Cannot read " + location, e);
        }
    }

    /**
     * Copies the file without decoding it, except for the boolean columns in which values are flipped.
     *
     * @param flips for each boolean column, the rows whose value is negated
     */
    public Summary copyTo(FileLocation target, Map<String, BitSet> flips) throws IOException {
        try (ParquetFileReader reader = open();
                CheckedOutputStream copy = new CheckedOutputStream(target.create(), new CRC32C());
                SeekableInputStream source = input().newStream();
                ParquetFileWriter writer = new ParquetFileWriter(
                        new ParquetStreamOutput(copy),
                        reader.getFileMetaData().getSchema(),
                        ParquetFileWriter.Mode.CREATE,
                        ParquetWriter.DEFAULT_BLOCK_SIZE,
                        0,
                        null,
                        ParquetProperties.builder().build())) {
            MessageType schema = reader.getFileMetaData().getSchema();
            writer.start();
            int firstRow = 0;
            for (int group = 0; group < reader.getRowGroups().size(); group++) {
                BlockMetaData block = reader.getRowGroups().get(group);
                int endRow = Math.toIntExact(firstRow + block.getRowCount());
                writer.startBlock(block.getRowCount());
                for (ColumnChunkMetaData chunk : block.getColumns()) {
                    BitSet flipped = flips.getOrDefault(chunk.getPath().toDotString(), new BitSet())
                            .get(firstRow, endRow);
                    if (flipped.isEmpty()) {
                        writer.appendColumnChunk(
                                schema.getColumnDescription(chunk.getPath().toArray()),
                                source,
                                chunk,
                                null,
                                reader.readColumnIndex(chunk),
                                reader.readOffsetIndex(chunk));
                    } else {
                        writeFlipped(reader, group, new MessageType("flag", chunk.getPrimitiveType()), flipped, writer);
                    }
                }
                writer.endBlock();
                firstRow = endRow;
            }
            writer.end(reader.getFileMetaData().getKeyValueMetaData());
            return new Summary(firstRow, copy.getChecksum().getValue());
        }
    }

    /** The column must have no nulls. */
    private static void writeFlipped(
            ParquetFileReader reader, int group, MessageType column, BitSet flipped, ParquetFileWriter writer)
            throws IOException {
        reader.setRequestedSchema(column);
        PageReadStore pages = reader.readRowGroup(group);
        ColumnDescriptor descriptor = column.getColumns().get(0);
        ColumnReader values = valuesOf(pages, column, reader).getColumnReader(descriptor);
        ParquetProperties properties = ParquetProperties.builder().build();
        try (ColumnChunkPageWriteStore chunk = new ColumnChunkPageWriteStore(
                        (CompressionCodecFactory.BytesInputCompressor)
                                new CodecFactory(FileLocation.hadoopConfiguration(), 0)
                                        .getCompressor(CompressionCodecName.UNCOMPRESSED),
                        column,
                        properties.getAllocator(),
                        properties.getColumnIndexTruncateLength());
                ColumnWriteStore store = properties.newColumnWriteStore(column, chunk)) {
            ColumnWriter out = store.getColumnWriter(descriptor);
            for (int row = 0; row < pages.getRowCount(); row++) {
                out.write(values.getBoolean() != flipped.get(row), 0, descriptor.getMaxDefinitionLevel());
                values.consume();
                store.endRecord();
            }
            store.flush();
            chunk.flushToFileWriter(writer);
        }
    }

    private static void decodeAll(ParquetFileReader reader) throws IOException {
        MessageType schema = reader.getFileMetaData().getSchema();
        for (PageReadStore pages = reader.readNextRowGroup(); pages != null; pages = reader.readNextRowGroup()) {
            for (ColumnDescriptor column : schema.getColumns()) {
                long count = pages.getPageReader(column).getTotalValueCount();
                ColumnReader values = valuesOf(pages, schema, reader).getColumnReader(column);
                for (long i = 0; i < count; i++) {
                    if (values.getCurrentDefinitionLevel() == column.getMaxDefinitionLevel()) {
                        values.writeCurrentValueToConverter();
                    }
                    values.consume();
                }
            }
        }
    }

    private static ColumnReadStore valuesOf(PageReadStore pages, MessageType schema, ParquetFileReader reader) {
        return new ColumnReadStoreImpl(
                pages,
                new DummyRecordConverter(schema).getRootConverter(),
                schema,
                reader.getFileMetaData().getCreatedBy());
    }

    private ParquetFileReader open() throws IOException {
        return ParquetFileReader.open(
                input(),
                HadoopReadOptions.builder(FileLocation.hadoopConfiguration())
                        .usePageChecksumVerification()
                        .build());
    }

    private InputFile input() throws IOException {
        return HadoopInputFile.fromPath(location.path(), FileLocation.hadoopConfiguration());
    }
}
