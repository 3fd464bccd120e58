package dev.openrec.history.generation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.openrec.history.files.FileLocation;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.BitSet;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.example.GroupReadSupport;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LedgerFileVerifierAndCopierTest {
    private static final int ROWS = 5000;
    private static final MessageType SCHEMA = MessageTypeParser.parseMessageType(
            "message m { optional binary id (STRING); optional boolean won; optional group inner { optional int64 n; } optional boolean tied; }");

    private FileLocation folder;
    private LedgerFileVerifierAndCopier file;

    @BeforeEach
    void writeManyRowGroups(@TempDir File temp) throws IOException {
        folder = FileLocation.of(temp);
        file = new LedgerFileVerifierAndCopier(folder.resolve("source.parquet"));
        try (ParquetWriter<Group> writer = ExampleParquetWriter.builder(
                        file.location().path())
                .withConf(new Configuration(FileLocation.hadoopConfiguration()))
                .withType(SCHEMA)
                .withRowGroupSize(8000L)
                .withCompressionCodec(CompressionCodecName.ZSTD)
                .build()) {
            for (int row = 0; row < ROWS; row++) {
                writer.write(row(row, row % 3 == 0, false));
            }
        }
    }

    @Test
    void aCopyDiffersOnlyInTheFlagsThatWereFlippedEvenIfItIsCopiedAgain() throws IOException {
        BitSet won = new BitSet();
        IntStream.of(0, 1, 2500, ROWS - 1).forEach(won::set);
        BitSet tied = new BitSet();
        tied.set(2000, 3000);
        LedgerFileVerifierAndCopier once = new LedgerFileVerifierAndCopier(folder.resolve("once.parquet"));
        LedgerFileVerifierAndCopier twice = new LedgerFileVerifierAndCopier(folder.resolve("twice.parquet"));

        file.copyTo(once.location(), Map.of("won", won));
        LedgerFileVerifierAndCopier.Summary written = once.copyTo(twice.location(), Map.of("tied", tied));

        assertThat(written.rows()).isEqualTo(ROWS);
        assertThat(twice.verify(null)).isEqualTo(written).isEqualTo(twice.verify(written.checksum()));
        try (ParquetReader<Group> rows = ParquetReader.builder(
                        new GroupReadSupport(), twice.location().path())
                .withConf(FileLocation.hadoopConfiguration())
                .build()) {
            for (int row = 0; row < ROWS; row++) {
                assertThat(rows.read())
                        .hasToString(row(row, (row % 3 == 0) != won.get(row), tied.get(row))
                                .toString());
            }
        }
    }

    @Test
    void aChangedByteIsNoticedByTheChecksumAndWithoutOneIfAValueCouldNotBeRead() throws IOException {
        long checksum = file.verify(null).checksum();
        byte[] sound = file.location().readAll();
        int unreadable = 0;
        // Corrupt each byte of the first page's header, and the first bytes of its body.
        for (int at = 4; at < 50; at++) {
            byte[] bytes = sound.clone();
            bytes[at] ^= 2;
            Files.write(file.location().file().toPath(), bytes);

            assertThatThrownBy(() -> file.verify(checksum)).hasMessageContainingAll("source.parquet", "checksum");
            if (catchThrowable(this::readFirstRowGroups) != null) {
                unreadable++;
                assertThatThrownBy(() -> file.verify(null)).as("byte %d", at).hasMessageContaining("source.parquet");
            }
        }
        assertThat(unreadable).isGreaterThan(30);
    }

    private void readFirstRowGroups() throws IOException {
        try (ParquetReader<Group> rows = ParquetReader.builder(
                        new GroupReadSupport(), file.location().path())
                .withConf(FileLocation.hadoopConfiguration())
                .usePageChecksumVerification()
                .build()) {
            for (int row = 0; row < 2000; row++) {
                rows.read();
            }
        }
    }

    private static Group row(int number, boolean won, boolean tied) {
        Group row = new SimpleGroup(SCHEMA)
                .append("id", "id" + number * 7919)
                .append("won", won)
                .append("tied", tied);
        row.addGroup("inner").add("n", (long) number);
        return row;
    }
}
