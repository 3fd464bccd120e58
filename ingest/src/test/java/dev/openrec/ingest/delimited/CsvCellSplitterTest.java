package dev.openrec.ingest.delimited;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.history.files.TextLine;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CsvCellSplitterTest {
    @Test
    void aQuotedCellMaySpanLines() {
        assertThat(parse(",", "a,\"b", "c\"", "", "d,e")).containsExactly("1: a|b\nc", "4: d|e");
    }

    @Test
    void anUnclosedQuoteCostsOnlyItsOwnLine() {
        assertThat(parse(",", "a,\"b", "c,d", "e,f")).containsExactly("1: bad-quotes", "2: c|d", "3: e|f");
    }

    @Test
    void twoStrayQuotesDoNotJoinTheRowsOfATabSeparatedFile() {
        assertThat(parse("\t", "a\t\"b", "c\td", "e\tf\"")).containsExactly("1: bad-quotes", "2: c|d", "3: e|f\"");
    }

    private static List<String> parse(String separator, String... text) {
        Iterator<TextLine> lines = IntStream.range(0, text.length)
                .mapToObj(i -> new TextLine(text[i].getBytes(UTF_8), i + 1L))
                .iterator();
        CsvCellSplitter parser = new CsvCellSplitter(() -> lines.hasNext() ? lines.next() : null, separator);
        return Stream.iterate(parser.next(), Objects::nonNull, row -> parser.next())
                .map(row -> row.raw().number() + ": "
                        + (row.fault() == null
                                ? String.join("|", row.values())
                                : row.fault().reason()))
                .toList();
    }
}
