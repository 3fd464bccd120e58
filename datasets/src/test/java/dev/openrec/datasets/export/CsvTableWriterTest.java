package dev.openrec.datasets.export;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CsvTableWriterTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "=1+1",
                "+cmd",
                "-2",
                "@SUM(A1)",
                " =x",
                "\tx",
                "'quoted",
                "007",
                "1.50",
                "1e5",
                "2053013552326770905",
                "3-4",
                "MAR1",
                "1-Sep",
                "TRUE"
            })
    void textThatASpreadsheetWouldRunOrConvertIsEscaped(String text) {
        assertThat(CsvTableWriter.escapeText(text)).isEqualTo("'" + text);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "u1", "0", "515136153", "a=b", "books,poetry", "may", "72d76fde-8bb3-4e00", "用户"})
    void otherTextIsLeftAlone(String text) {
        assertThat(CsvTableWriter.escapeText(text)).isEqualTo(text);
    }
}
