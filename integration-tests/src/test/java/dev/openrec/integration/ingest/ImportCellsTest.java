package dev.openrec.integration.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.Digests;
import dev.openrec.integration.support.InputFileBytes;
import dev.openrec.integration.support.Sandbox;
import dev.openrec.testkit.TestJson;
import dev.openrec.testkit.TestMessages;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Covers cells and archives that an import could easily misread. */
class ImportCellsTest {
    private static final String BY_POSITION = "--columns user=1,item=2,time=3";
    private static final long DAY = 86_400;

    private Sandbox sandbox;

    @BeforeEach
    void sandbox(@TempDir Path folder) {
        sandbox = new Sandbox(folder);
    }

    @ParameterizedTest
    @ValueSource(strings = {"NA", "nan", "NaN", "NULL", "null", "\\N", "None", "N/A", "#N/A", "<NA>", "undefined"})
    void aWordForNullIsABlankId(String word) throws IOException {
        String rows =
                "id,user,item,session,time\ne,%1$s,a,s,1571062800\nf,u,%1$s,s,1571062800\n%1$s,u,a,%1$s,1571062800\n"
                        .formatted(word);

        sandbox.importing(rows, "").failed(1, "line 2: user: ", "line 3: item: ", "--null-ids");
        sandbox.importing(rows, "--max-rejected 2").succeeded();

        assertThat(sandbox.importedValues("userId")).containsExactly("u");
        assertThat(sandbox.importedValues("sessionId")).containsExactly("");
        assertThat(sandbox.importedValues("eventId")).singleElement().asString().matches("[0-9a-f]{32}-1");
    }

    @Test
    void aWordForNullIsNotACategory() throws IOException {
        sandbox.importing("id,title,category,subcategory\n1,None,\\N,NULL\n", "--entity item")
                .succeeded();

        assertThat(sandbox.records("hive").get(0).path("data"))
                .isEqualTo(TestJson.parse(TestJson.quoted("{'id':'1','title':'None','scene':'default'}")));
    }

    @Test
    void aRowOfTotalsIsNotAnItem() throws IOException {
        sandbox.importing("id,price\n17,2\n18,3\nTotal,5\n", "--entity item").succeeded();
        sandbox.importing("id,price\nshell,2\ntotal,3\n", "--entity item").succeeded();

        assertThat(sandbox.importedValues("id")).containsExactlyInAnyOrder("17", "18", "shell", "total");
        assertThat(sandbox.lines("rejected")).singleElement().asString().contains("spreadsheet's totals");
    }

    @Test
    void anOptionReplacesTheWordsForNull() throws IOException {
        String rows = "id,country\nNA,NA\n-1,DE\n";

        sandbox.importing(rows, "--entity user --null-ids=-1").succeeded();

        assertThat(sandbox.importedValues("id")).containsExactly("NA");
        assertThat(sandbox.importedValues("country")).containsExactly("NA");
        assertThat(sandbox.importing(rows, "--entity user --dry-run --json --null-ids=")
                        .json()
                        .path("imported")
                        .asInt())
                .isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "17.0|17",
                "17.00|17",
                "1234.000|1234",
                "17,0|17",
                "-3.0|-3",
                "0.0|0",
                "1.2345678E7|12345678",
                "1.0E7|10000000",
                "1e+05|100000",
                "007|007",
                "007.0|007.0",
                "17.5|17.5",
                "1.10|1.10",
                "1,000|1,000",
                "12e3|12e3",
                "9007199254740993|9007199254740993"
            })
    void aWholeNumberIdWrittenAsAFloatIsReadAsAnInteger(String written, String id) throws IOException {
        sandbox.importing("user;item;session;time\n%1$s;%1$s;%1$s;1571062800\n".formatted(written), "")
                .succeeded();

        assertThat(List.of(
                        sandbox.importedValues("userId"),
                        sandbox.importedValues("itemId"),
                        sandbox.importedValues("sessionId")))
                .containsOnly(List.of(id));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1.23457E+17",
                "1,23457E+11",
                "1.2345678901234568e+17",
                "9007199254740992.0",
                "1.2345678901234568E17"
            })
    void anIdThatHasLostDigitsIsRejectedInRowsAndInLabels(String rounded) throws IOException {
        String rows = "user;item;time\n" + rounded + ";a;1571062800\n";
        sandbox.addHistory("event/part", List.of(TestMessages.event("e", "u", "i", "click", 100)));

        sandbox.importing(rows, "").failed(1, "line 2: user: ", "has lost its last digits");
        sandbox.run("training-set --labels - --to - --dry-run").failed(1, "line 2: ", "has lost its last digits");
    }

    @Test
    void anIdThatMayHaveAThousandsSeparatorIsNotMergedWithAnotherId() throws IOException {
        String rows = "user;item;time\n12.000;a;1571062800\n";
        sandbox.addHistory("event/part", List.of(TestMessages.event("e", "u", "i", "click", 100)));

        sandbox.importing(rows, "").failed(1, "line 2: user: ", "could be 12 or 12000");
        sandbox.run("training-set --labels - --to - --dry-run").failed(1, "line 2: ", "could be 12 or 12000");
    }

    @ParameterizedTest
    @ValueSource(strings = {"2020031502", "202003150230", "20200315023059123"})
    void aDateAndHourInDigitsIsNotMistakenForAnEpochTime(String time) throws IOException {
        sandbox.addHistory("event/part", List.of(TestMessages.event("e", "u", "i", "click", 100)));

        sandbox.importing("user,item,time\nu,a," + time + "\n", "").failed(1, "could be a date or an epoch time");
        sandbox.run("training-set --labels - --to - --dry-run").failed(1, "could be a date or an epoch time");
        sandbox.importing("id,expireTime\na," + time + "\n", "--entity item")
                .failed(1, "could be a date or an epoch time");
    }

    @Test
    void inTheYear2035TheWholeColumnDecidesBetweenDatesAndEpochSeconds() throws IOException {
        sandbox.clock = 2_060_000_000;

        sandbox.importing("u,a,2020031502\nu,b,2020031520\n", BY_POSITION)
                .failed(1, "could be a date or an epoch time");
        sandbox.importing("u,a,2020031502\nu,b,2020031560\n", BY_POSITION).succeeded();

        assertThat(sandbox.importedValues("time")).containsExactly("2020031502", "2020031560");
    }

    @Test
    void aRowOverADayAheadOfTheClockIsRejected() throws IOException {
        sandbox.importing("u,a,%s\nu,b,%s\n".formatted(Sandbox.NOW + DAY, Sandbox.NOW + DAY + 1), BY_POSITION)
                .succeeded();

        assertThat(sandbox.importedValues("itemId")).containsExactly("a");
        assertThat(sandbox.lines("rejected")).singleElement().asString().contains("bad-time", "over a day");
        sandbox.importing("id,modifyTime\na,2099-12-30\n", "--entity item").failed(1, "over a day");
        sandbox.importing("v,a,1571062800\n", BY_POSITION + " --revision 1000000000000")
                .failed(1, "over a day");
    }

    @Test
    void aMessageOverADayAheadIsRejectedExceptForADeleteOrAnExpiryTime() throws IOException {
        long later = Sandbox.NOW + 2 * DAY;
        String event = "{'eventId':'e','userId':'u','itemId':'i','time':'%s'}";
        List<String> good = List.of(
                TestMessages.delete("event", 1, event.formatted(later)),
                TestMessages.insert("item", 1, "{'id':'i','expireTime':'" + later + "'}"));
        List<String> bad = List.of(
                TestJson.quoted(event.formatted(later)),
                TestMessages.insert("event", 1, event.formatted(later)),
                TestMessages.insert("event", later * 1000, event.formatted(Sandbox.NOW)));

        sandbox.importing(String.join("\n", good) + "\n" + String.join("\n", bad), "--max-rejected 3")
                .succeeded();

        assertThat(sandbox.lines("hive")).isEqualTo(good);
        assertThat(sandbox.lines("rejected")).hasSize(3).allMatch(line -> line.contains("over a day"));
    }

    @Test
    void theFileInATarArchiveIsReadWithoutTheArchivesHeaders() throws IOException {
        Path archive = sandbox.folder.resolve("log.tar.gz");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(archive))) {
            out.write(tar("logs/", "logs/._log.csv", "logs/log.csv"));
        }
        Path manifest = Files.writeString(
                sandbox.folder.resolve("SHA256SUMS"), Digests.sha256Of(Files.readAllBytes(archive)) + "  log.tar.gz\n");

        sandbox.run("import --max-rejected 0 " + BY_POSITION + " --manifest", manifest)
                .succeeded();

        assertThat(sandbox.importedValues("userId")).containsExactlyInAnyOrder("u1", "u2");
    }

    @Test
    void aTarArchiveThatHasEqualRowsInTwoFilesOrIsTruncatedImportsNothing() throws IOException {
        sandbox.input = tar("a.csv", "b.csv");
        sandbox.run("import - " + BY_POSITION).failed(1, "a.csv", "b.csv", "--parts");

        sandbox.input = Arrays.copyOf(tar("a.csv"), 512 + 16);
        sandbox.run("import - " + BY_POSITION).failed(1, "cannot read standard input");

        assertThat(sandbox.files("hive")).isEmpty();
    }

    @Test
    void theBytesOfAnotherContainerNeverBecomeAnId() {
        sandbox.importing("log.csv\0\0\0u1,a,1571062800\nu2,a,1571062800\n", BY_POSITION + " --max-rejected 0")
                .failed(1, "line 1: user: ", "NUL");
    }

    /** Returns a tar archive in which every file holds the same two rows. */
    private static byte[] tar(String... names) throws IOException {
        return InputFileBytes.tar(Stream.of(names)
                .collect(Collectors.toMap(
                        name -> name,
                        name -> InputFileBytes.text(name.endsWith("/") ? "" : "u1,a,1571062800\nu2,a,1571062800\n"))));
    }
}
