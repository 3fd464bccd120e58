package dev.openrec.integration.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.cli.OpenrecCommand;
import dev.openrec.cli.command.CliProcessEnvironment;
import dev.openrec.cli.command.ExitStatus;
import dev.openrec.integration.support.CommandResult;
import dev.openrec.integration.support.Sandbox;
import dev.openrec.testkit.TestJson;
import dev.openrec.testkit.TestMessages;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Arrays;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.io.input.BrokenInputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImportTest {
    private static final String CLICK = TestMessages.event("e1", "u", "i", "click", 1571062800);

    private Sandbox sandbox;

    @BeforeEach
    void sandbox(@TempDir Path folder) {
        sandbox = new Sandbox(folder);
    }

    @Test
    void messagesAreStoredUnchangedUnderTheirOwnTypeAndDay() throws IOException {
        String bare = TestJson.quoted("{ 'userId': 'u', 'itemId': '\\u003d', 'time': 1571149200000, 'x': 1.50 } ");
        String item = TestMessages.delete("item", 1571062800000L, "{'id':'i'}");

        sandbox.importing(CLICK + "\r\n\n" + bare + "\n" + item, "").succeeded();

        assertThat(sandbox.lines("hive/event/dt=2019-10-14")).containsExactly(CLICK);
        assertThat(sandbox.lines("hive/event/dt=2019-10-15")).containsExactly(bare);
        assertThat(sandbox.lines("hive/item/dt=2019-10-14")).containsExactly(item);
        assertThat(sandbox.files("hive")).hasSize(3);
    }

    @Test
    void gzipIsReadAndATruncatedFileImportsNothing() throws IOException {
        ByteArrayOutputStream twoMembers = new ByteArrayOutputStream();
        for (int member = 0; member < 2; member++) {
            try (OutputStream out = new GZIPOutputStream(twoMembers)) {
                out.write((CLICK + "\n").repeat(1000).getBytes(UTF_8));
            }
        }

        sandbox.input = Arrays.copyOf(twoMembers.toByteArray(), twoMembers.size() - 30);
        sandbox.run("import -").failed(1, "Nothing was imported", "standard input");
        assertThat(sandbox.files("hive")).isEmpty();

        sandbox.input = twoMembers.toByteArray();
        sandbox.run("import -").succeeded();
        assertThat(sandbox.lines("hive")).hasSize(2000);
    }

    @ParameterizedTest
    @CsvSource({
        "1,1,'',0",
        "98,2,'',1",
        "198,2,'',0",
        "0,1,'',1",
        "9,1,--max-rejected 0,1",
        "9,1,--max-rejected 0%,1",
        "5,5,--max-rejected 5,0",
        "5,5,--max-rejected 50%,0",
        "5,5,--max-rejected 49.9%,1"
    })
    void tooManyBadRecordsImportNothing(int good, int bad, String option, int status) throws IOException {
        CommandResult result = sandbox.importing((CLICK + "\n").repeat(good) + "{\"cut\n".repeat(bad), option);

        assertThat(result.status()).isEqualTo(status);
        assertThat(result.out() + result.err()).contains("line " + (good + 1) + ": cut or malformed JSON");
        assertThat(sandbox.lines("hive")).hasSize(status == 0 ? good : 0);
        assertThat(sandbox.lines("rejected")).hasSize(status == 0 ? bad : 0);
    }

    @Test
    void aBrokenPipeOtherThanStandardOutputIsAFailure() {
        InputStream broken = new BrokenInputStream(() -> new IOException("Broken pipe"));
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        CliProcessEnvironment process = new CliProcessEnvironment(
                broken, printed, printed, Map.of(), Clock.systemUTC(), false, false, "openrec", stop -> {});

        assertThat(OpenrecCommand.run(process, "import", "-", "--dry-run")).isEqualTo(ExitStatus.FAILED);
        assertThat(printed.toString(UTF_8)).contains("cannot read standard input: Broken pipe");
    }

    @Test
    void aFaultInALaterFileLeavesTheEarlierOnesOut() throws IOException {
        Path good = Files.writeString(sandbox.folder.resolve("good"), CLICK);
        Path array = Files.writeString(sandbox.folder.resolve("array"), "[" + CLICK + ",");

        sandbox.run("import", good, array).failed(1, "array: record 2", "cut or malformed JSON");
        sandbox.run("import", good, "missing.csv").failed(1, "no file missing.csv");
        assertThat(sandbox.files("hive")).isEmpty();
    }

    @Test
    void theSummaryGivesTimesAndActionsAndADryRunWritesNothing() {
        String rows = "user,item,type,time\nu,i,pv,1571062800\nu,j,pv,1571149200\nu,i,buy,1571100000\n";

        assertThat(sandbox.importing(rows, "--dry-run").succeeded().out())
                .contains(
                        "Would import 3 events",
                        "2019-10-14T14:20:00Z to 2019-10-15T14:20:00Z",
                        "pv 2, buy 1",
                        "No feature uses pv:");
        assertThat(sandbox.data).doesNotExist();
    }

    @Test
    void rowsAboveALaterAndWiderHeaderAreNotTakenForATitle() {
        sandbox.importing("user,item,time\nu,i,1571062800\nuser,item,time,value\nv,i,1571062800,2\n", "")
                .failed(1, "rows above the header on line 3");
    }
}
