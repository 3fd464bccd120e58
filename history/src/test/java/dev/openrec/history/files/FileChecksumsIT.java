package dev.openrec.history.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.testkit.HdfsServer;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Random;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;

class FileChecksumsIT {
    @Test
    void hdfsGivesTheChecksumOfAnyPrefixAcrossBlocks() throws IOException {
        byte[] content = new byte[(5 << 19) + 77];
        new Random(1).nextBytes(content);
        FileLocation file = FileLocation.parse(HdfsServer.shared().newFolder()).resolve("file");
        try (OutputStream out = file.fileSystem().create(file.path(), true, 4096, (short) 1, 1 << 20)) {
            out.write(content);
        }

        assertThat(file.fileSystem().getFileChecksum(file.path()).getAlgorithmName())
                .isEqualTo("COMPOSITE-CRC32C");
        for (int length : List.of(1, 511, 512, 513, 1 << 20, (1 << 20) + 700, content.length)) {
            CRC32C expected = new CRC32C();
            expected.update(content, 0, length);
            assertThat(FileChecksums.crc32c(file, length))
                    .as("%d bytes", length)
                    .isEqualTo(expected.getValue());
        }
    }
}
