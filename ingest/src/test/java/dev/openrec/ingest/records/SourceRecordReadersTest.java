package dev.openrec.ingest.records;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.message.RejectionException;
import dev.openrec.ingest.input.InputSource;
import dev.openrec.ingest.input.InputUnpacker;
import dev.openrec.ingest.input.SourceRecordReader;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SourceRecordReadersTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "a,b,c\n1,x|y|z|w,\n",
                "Report, March\n\na;b;c;;\n1;x|y|z|w;;;\n1;x|y|z|w;;;\n",
                "a|b|c\n1|\"x|y|z|w\"|\n",
                "sep=^\na^b^c\n1^x|y|z|w^\n",
                "[{\"a\":\"1\",\"b\":\"x|y|z|w\",\"c\":null}]"
            })
    void aRowIsAnObjectWhateverItsSeparator(String text) throws RejectionException {
        assertThat(firstRecordOf(text)).isEqualTo("{\"a\":\"1\",\"b\":\"x|y|z|w\",\"c\":null}");
    }

    @Test
    void twoColumnsOfOneNameAreRefused() {
        assertThatThrownBy(() -> firstRecordOf("a,a\n1,2\n")).hasMessageContaining("more than one column \"a\"");
    }

    private static String firstRecordOf(String text) throws RejectionException {
        InputStream in = new ByteArrayInputStream(text.getBytes(UTF_8));
        try (InputUnpacker files = new InputUnpacker(InputSource.named("-"), in, "Failed")) {
            SourceRecordReader records = SourceRecordReaders.open(requireNonNull(files.next()), null);
            records.next();
            return records.current().toString();
        }
    }
}
