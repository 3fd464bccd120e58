package dev.openrec.ingest.importing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.util.List;
import org.junit.jupiter.api.Test;

class Sha256SumFileTest {
    private static final String HASH = "ab".repeat(32);

    @Test
    void plainTaggedAndEscapedLinesAreRead() {
        List<Sha256SumFile.Entry> entries = read(
                "# comment", HASH + " *./a.csv", "SHA256 (b c.csv) = " + "AB".repeat(32), "\\" + HASH + "  d\\ne.csv");

        assertThat(entries)
                .extracting(entry -> entry.name().toString())
                .containsExactly("a.csv", "b c.csv", "d\ne.csv");
        assertThat(entries).extracting(Sha256SumFile.Entry::sha256).containsOnly(HASH);
    }

    @Test
    void aLineWithAShorterHashIsRefusedByNumber() {
        assertThatThrownBy(() -> read(HASH + "  a.csv", "abab  b.csv"))
                .hasMessageContaining("line 2 is not 64 hex digits");
    }

    private static List<Sha256SumFile.Entry> read(String... lines) {
        return Sha256SumFile.read(
                "-", new ByteArrayInputStream(String.join("\n", lines).getBytes(UTF_8)));
    }
}
