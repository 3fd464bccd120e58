package dev.openrec.ingest.field;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.message.JsonTreeParser;
import dev.openrec.core.message.RejectionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FieldPathTest {
    private static final String RECORD = """
  {"a": {"b": [{"c": 1.50}, {"c": "two"}], "Size": "L", "size": "S", "none": null}, "flat.name": "f", "odd name": {"x-y": true},
   "text": "{\\"inner\\": [7]}", "params": [{"key": "page", "value": {"int_value": 3}}]}""";

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
  a.b[0].c               | 1.50
  a.b.1.c                | two
  a.b[0]                 | {"c":1.50}
  a.size                 | S
  A.B[1].C               | two
  flat.name              | f
  `flat.name`            | f
  `odd name`['x-y']      | true
  odd name.x-y           | true
  text.inner[0]          | 7
  params.page.int_value  | 3
  a.none                 |
  a.none.deeper          |
  a.b[2].c               |
  a.size.deeper          |
  a[                     |
  """)
    void aPathGivesItsValueOrNull(String path, String expected) throws RejectionException {
        assertThat(FieldPath.textOf(FieldPath.parse(path).in(JsonTreeParser.parse(RECORD))))
                .isEqualTo(expected);
    }

    @Test
    void aFloatingPointNumberThatHasLostDigitsIsNoId() throws RejectionException {
        assertThat(IdCellParser.DEFAULT.read(FieldPath.textOf(JsonTreeParser.number(16_777_215f))))
                .isEqualTo("16777215");
        assertThatThrownBy(() -> IdCellParser.DEFAULT.read(FieldPath.textOf(JsonTreeParser.number(16_777_218f))))
                .hasMessageContaining("lost its last digits");
        assertThatThrownBy(
                        () -> IdCellParser.DEFAULT.read(FieldPath.textOf(JsonTreeParser.number(9.007199254740994E15))))
                .hasMessageContaining("lost its last digits");
    }
}
