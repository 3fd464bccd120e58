package dev.openrec.ingest.delimited;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.EntityType;
import dev.openrec.ingest.field.IdCellParser;
import dev.openrec.ingest.field.TimeCellParser;
import dev.openrec.ingest.input.TextInputFile;
import java.io.ByteArrayInputStream;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DelimitedLayoutDetectorTest {
    private static final Map<String, String> BY_POSITION = Map.of("user", "1", "item", "2", "time", "3");

    @Test
    void aTitleAboveTheHeaderIsSkippedAndHeadersMatchInAnySpelling() {
        assertThat(layoutOf("Clicks, March\nUser ID;item_id;Time;notes\nu1;i1;1571011200;x\n", Map.of()))
                .isEqualTo(
                        "separated by ';', header on line 2; columns user=User ID,item=item_id,time=Time; left out: notes");
    }

    @Test
    void columnsGivenByPositionNeedNoHeaderButMayHaveOne() {
        assertThat(layoutOf("1::10::1571011200\n2::20::1571011201\n", BY_POSITION))
                .startsWith("separated by '::', no header");
        assertThat(layoutOf("who\twhat\twhen\n1\t10\t1571011200\n", BY_POSITION))
                .startsWith("separated by tabs, header on line 1");
    }

    @Test
    void aPipeSeparatesOnlyIfNothingElseDoes() {
        assertThat(layoutOf("1|10|1571011200|Up, Down\n", BY_POSITION)).startsWith("separated by '|'");
        assertThat(layoutOf("user|item|time\n1|10|1571011200\n", Map.of())).startsWith("separated by '|'");
        assertThat(layoutOf("auth0|1,10,1571011200,a|b|c|d\n", BY_POSITION)).startsWith("separated by ','");
    }

    @Test
    void aMissingColumnIsNamedWithTheHeadersThatWereFound() {
        assertThatThrownBy(() -> layoutOf("user,item,stamp\nu1,i1,1571011200\n", Map.of()))
                .hasMessageContaining("no column for time")
                .isInstanceOfSatisfying(
                        OpenrecException.class,
                        e -> assertThat(e.details()).singleElement().asString().contains("\"stamp\""));
    }

    @Test
    void concatenatedFilesWithDifferentHeadersAreRefused() {
        String first = "user,item,time\nu1,i1,1571011200\n";
        String second = "time,user,item,type\n1571011201,u2,i2,click\n";

        assertThatThrownBy(() -> layoutOf(first + second, Map.of()))
                .hasMessageContaining("has rows above the header on line 3");
    }

    private static String layoutOf(String text, Map<String, String> columns) {
        RowImportOptions options = new RowImportOptions(
                columns, null, null, Map.of(), 0, null, TimeCellParser.DEFAULT, null, IdCellParser.DEFAULT);
        RowConversion conversion =
                new RowConversion(EntityType.EVENT, options, Instant.parse("2026-01-01T00:00:00Z"), warning -> {});
        return TextInputFile.read(
                "-",
                new ByteArrayInputStream(text.getBytes(UTF_8)),
                "Failed",
                file -> new DelimitedMessageReader(file, conversion).describe());
    }
}
