package dev.openrec.integration.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.testkit.TestJson;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.compressors.CompressorException;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Makes input files with the usual writer of each format. In JSON, single quotes stand for double quotes. */
public final class InputFileBytes {
    private InputFileBytes() {}

    public static byte[] text(String text) {
        return TestJson.quoted(text).getBytes(UTF_8);
    }

    /** The names are those of Commons Compress: gz, zstd, bzip2 and xz. Each part becomes a member or frame. */
    public static byte[] compressed(String name, byte[]... parts) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (byte[] part : parts) {
            try (OutputStream out = new CompressorStreamFactory().createCompressorOutputStream(name, bytes)) {
                out.write(part);
            } catch (CompressorException e) {
                throw new IllegalArgumentException(e);
            }
        }
        return bytes.toByteArray();
    }

    public static byte[] zip(Map<String, byte[]> files) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream out = new ZipOutputStream(bytes)) {
            for (Map.Entry<String, byte[]> file : new TreeMap<>(files).entrySet()) {
                out.putNextEntry(new ZipEntry(file.getKey()));
                out.write(file.getValue());
            }
        }
        return bytes.toByteArray();
    }

    public static byte[] tar(Map<String, byte[]> files) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (TarArchiveOutputStream out = new TarArchiveOutputStream(bytes)) {
            for (Map.Entry<String, byte[]> file : new TreeMap<>(files).entrySet()) {
                TarArchiveEntry entry = new TarArchiveEntry(file.getKey());
                entry.setSize(file.getValue().length);
                out.putArchiveEntry(entry);
                out.write(file.getValue());
                out.closeArchiveEntry();
            }
        }
        return bytes.toByteArray();
    }

    /** Writes each record, which is given in Avro's JSON encoding, as a block of its own. */
    public static byte[] avroFile(String codec, String schemaJson, String... records) throws IOException {
        Schema schema = new Schema.Parser().parse(TestJson.quoted(schemaJson));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataFileWriter<Object> out = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
            out.setCodec(CodecFactory.fromString(codec)).create(schema, bytes);
            for (String record : records) {
                out.append(new GenericDatumReader<>(schema)
                        .read(null, DecoderFactory.get().jsonDecoder(schema, TestJson.quoted(record))));
                out.sync();
            }
        }
        return bytes.toByteArray();
    }

    /** Writes one row with the user {@code who.id}, the item {@code item} and the time {@code at} for each user. */
    public static byte[] parquetClicks(Path scratch, long epochSeconds, String... users) throws IOException {
        MessageType schema = MessageTypeParser.parseMessageType(
                "message m { optional group who { optional binary id (STRING); } required binary item (STRING);"
                        + " required int64 at (TIMESTAMP(MICROS,true)); }");
        Path file = scratch.resolve("scratch.parquet");
        try (ParquetWriter<Group> out = ExampleParquetWriter.builder(new LocalOutputFile(file))
                .withType(schema)
                .build()) {
            for (String user : users) {
                Group row = new SimpleGroup(schema);
                row.addGroup("who").add("id", user);
                out.write(row.append("item", "i").append("at", epochSeconds * 1_000_000));
            }
        }
        byte[] bytes = Files.readAllBytes(file);
        Files.delete(file);
        return bytes;
    }

    /** Writes the file and its folders. */
    public static Path write(Path file, byte[] bytes) throws IOException {
        Files.createDirectories(file.getParent());
        return Files.write(file, bytes);
    }
}
