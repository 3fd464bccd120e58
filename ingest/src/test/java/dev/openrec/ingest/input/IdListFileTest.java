package dev.openrec.ingest.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.util.Set;
import org.junit.jupiter.api.Test;

class IdListFileTest {
    @Test
    void spacesAndTrailingSeparatorsAreDroppedUnlessQuoted() {
        assertThat(read(" u2 ,,\n\n\" u,\"\"1\"\nu2\n")).containsExactly("u2", " u,\"1");
    }

    @Test
    void aLineWithSeveralCellsIsRefused() {
        assertThatThrownBy(() -> read("u1\nu2,Ann\n")).hasMessageContaining("line 2 has several cells");
    }

    private static Set<String> read(String text) {
        return IdListFile.read("-", new ByteArrayInputStream(text.getBytes(UTF_8)));
    }
}
