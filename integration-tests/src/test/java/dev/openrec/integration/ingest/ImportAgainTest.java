package dev.openrec.integration.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.integration.support.CommandResult;
import dev.openrec.integration.support.Sandbox;
import dev.openrec.testkit.FeatureRecount;
import dev.openrec.testkit.TestJson;
import dev.openrec.testkit.TestMessages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Covers rows that appear in two files or in two imports. */
class ImportAgainTest {
    private static final String COLUMNS = "--columns user=1,item=2,type=3,time=4";
    private static final String LOG = """
            u1,a,click,1700000000,r1,2.50
            u1,b,click,1700000060,r2,3
            u1,b,click,1700000060,r3,3
            u2,a,buy,1700100000,r4,4
            """;

    private Sandbox sandbox;
    private Path log;

    @BeforeEach
    void sandbox(@TempDir Path folder) throws IOException {
        sandbox = new Sandbox(folder);
        log = file("log.csv", LOG);
    }

    @Test
    void equalRowsInTwoFilesOfOneCommandAreAmbiguous() throws IOException {
        Path first = file("part-0.csv", "user,item,time\nu1,a,2020-03-15\nu2,b,2020-03-15\nu1,a,2020-03-15\n");
        Path second = file("part-1.csv", "user,item,time\nu3,c,2020-03-16\nu1,a,2020-03-15\n");

        for (String command : List.of("import", "import --dry-run")) {
            sandbox.run(command, first, second)
                    .failed(1, "part-0.csv line 4 and", "part-1.csv line 3", "--overlapping", "--parts");
        }
        sandbox.run("import --parts --overlapping", first, second).failed(2, "contradicts");
        sandbox.run("import --parts", first, first.resolveSibling("./part-0.csv"))
                .failed(2, "named twice");
        assertThat(sandbox.files("hive")).isEmpty();

        sandbox.run("import --overlapping", first, second).succeeded();
        assertThat(eventCountOf("u1")).isEqualTo(2);
        sandbox.run("import --parts", first, second).succeeded();
        assertThat(eventCountOf("u1")).isEqualTo(3);
        sandbox.run("import --parts", second, first).succeeded();
        assertThat(eventCountOf("u1")).isEqualTo(3);
    }

    @Test
    void filesWithoutAnEqualRowOrWithIdsNeedNoOption() throws IOException {
        String withId = "id,user,item,time\ne,u1,a,2020-03-15\n";

        sandbox.run(
                        "import",
                        file("a.csv", withId),
                        file("b.csv", withId),
                        file("c.csv", "user,item,time\nu1,b,2020-03-15\n"))
                .succeeded();

        assertThat(eventCountOf("u1")).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                COLUMNS + " --scene web",
                COLUMNS + " --scene web --revision 1",
                COLUMNS + ",id=5",
                "--columns user=1,item=2,time=4 --type view",
                "--columns user=1,item=6,time=4 --type view"
            })
    void theSameFileWithDifferentEventIdsIsRefused(String options) throws IOException {
        String id = importLog(COLUMNS);
        List<Path> before = sandbox.files("");

        sandbox.run("import --dry-run " + options, log).failed(1, id);
        sandbox.run("import " + options, log)
                .failed(1, "Import " + id, "log.csv", "4 of them under other ids", "--replace", "--add-anyway");
        assertThat(sandbox.files("")).isEqualTo(before);

        sandbox.run("import --add-anyway " + options, log).succeeded();
        sandbox.run("import " + options, log).succeeded();
        assertThat(eventCountOf("u1")).isEqualTo(6);
    }

    static Stream<String> theSameRowsInAnotherFile() {
        return Stream.of(
                LOG.replace("\n", ",added\n"),
                LOG.replaceAll(",r.*", ""),
                LOG.replaceAll("(17\\d{8})", "$1000"),
                LOG.replace("click", "pv").replace("buy", "purchase"),
                LOG.replace("2.50", "2.75"),
                "u2,a,buy,1700100000,r4,4,added\n" + "u3,a,buy,1700100001,r5,4,added\n".repeat(9));
    }

    @ParameterizedTest
    @MethodSource
    void theSameRowsInAnotherFile(String changed) throws IOException {
        String id = importLog(COLUMNS);

        sandbox.run("import " + COLUMNS, file("other.csv", changed)).failed(1, id, "under other ids");
    }

    @Test
    void aCorrectionIsRefusedUnlessItWouldWin() throws IOException {
        String id = importLog(COLUMNS + " --revision 1");

        for (String tooLow : List.of("", " --revision 1")) {
            sandbox.run("import " + COLUMNS + ",value=6" + tooLow, log)
                    .failed(1, id, "4 of them with other values", "--revision", "--replace");
        }
        importLog(COLUMNS + ",value=6 --revision 2");
        importLog(COLUMNS + " --revision 1");

        assertThat(feature("u1", "event_value_sum").asDouble()).isEqualTo(8.5);
        assertThat(eventCountOf("u1")).isEqualTo(3);
    }

    @Test
    void aCorrectionThatMovesRowsToEarlierDaysOrChangesItemsIsRefused() throws IOException {
        String event = "user,item,time\nu1,a,01/02/2019\n";
        sandbox.importing(event, "--date-order dmy").succeeded();
        sandbox.importing(event, "--date-order mdy --revision 1").failed(1, "with other values");

        sandbox.importing("id,title\ni,Up\n", "--entity item").succeeded();
        sandbox.clock += 86_400;
        sandbox.importing("id,title\ni,Up\n", "--entity item").succeeded();
        sandbox.importing("id,title\ni,Up\n", "--entity item --scene web").failed(1, "with other values");
    }

    @Test
    void aRepeatedImportAndAnOverlappingFileCountNoEventTwice() throws IOException {
        String id = importLog(COLUMNS + ",price=6");

        assertThat(importLog(COLUMNS + ",price=6")).isEqualTo(id);
        importLog("--columns price=6,time=4,type=3,item=2,user=1");
        Path later = file("later.csv", LOG.substring(LOG.indexOf('\n') + 1) + "u1,c,click,1700100000,r5,1\n");

        assertThat(sandbox.run("import " + COLUMNS + ",price=6", later)
                        .succeeded()
                        .out())
                .contains("counts once", "(3 rows)");
        assertThat(eventCountOf("u1")).isEqualTo(4);
    }

    @Test
    void aKilledImportOfSeveralFilesIsCompleted() throws IOException {
        Path second = file("second.csv", "u1,z,click,1600000000\n");
        sandbox.run("import " + COLUMNS, log, second).succeeded();
        Files.delete(sandbox.files("hive").get(0));

        sandbox.run("import " + COLUMNS + " --scene web", log, second).failed(1, "under other ids");
        sandbox.run("import " + COLUMNS, log, second).succeeded();

        assertThat(eventCountOf("u1")).isEqualTo(4);
    }

    @Test
    void separateEventsThatLookAlikeAreImported() throws IOException {
        String header = "user,item,time,order\n";
        sandbox.importing(header + "u1,a,2020-03-15,1\nu1,b,2020-03-15,2\nu1,c,2020-03-15,3\n", "--type click")
                .succeeded();

        sandbox.importing(header + "u1,a,2020-03-15,1\nu1,b,2020-03-15,2\n", "--type buy")
                .succeeded();
        CommandResult oneOfThreeAlike =
                sandbox.importing(header + "u1,a,2020-03-15,4\nu1,d,2020-03-15,5\nu1,e,2020-03-15,6\n", "--type click");
        sandbox.importing("id,user,item,time\ne1,u1,a,2020-03-16\ne2,u1,b,2020-03-16\n", "")
                .succeeded();
        sandbox.importing("id,user,item,time\ne3,u1,a,2020-03-16\ne4,u1,b,2020-03-16\n", "")
                .succeeded();

        assertThat(oneOfThreeAlike.succeeded().out()).contains("but another id, and both count (1 row)");
        assertThat(eventCountOf("u1")).isEqualTo(12);
    }

    @Test
    void anImportIsDistinguishedFromTheOtherRecordsOfAMergedFile() throws IOException {
        String id = importLog(COLUMNS);
        sandbox.addHistory(
                "event/dt=2023-11-14/of-the-stream", List.of(TestMessages.event("e", "u9", "a", "click", 1700000000)));
        sandbox.run("history compact").succeeded();

        sandbox.run("import " + COLUMNS, file("wider.csv", LOG.replace("\n", ",added\n")))
                .failed(1, id, "has 4 of them");
        sandbox.importing("u9,a,click,1700000000\n", COLUMNS).succeeded();
    }

    @Test
    void anImportOfTheFirstReleaseIsRecognised() throws IOException {
        // The history file and the import record below are what release 0.1.0 stored for these rows.
        String rows = "user,item,time\n17.0,i,1571062800\n";
        String path = "event/dt=2019-10-14/part-import-a650283d1b8c773b7c7615c20cf1b180.jsonl";
        sandbox.addHistory(
                path,
                List.of(
                        TestJson.quoted(
                                "{'schemaVersion':1,'entityType':'event','operation':'INSERT','occurredAt':1571062800000,'data':{'userId':'17.0','itemId':'i','time':'1571062800','scene':'default','eventId':'d5c9a68ce3c5e2f56e912decf670ee2e-1'}}")));
        Files.writeString(
                Files.createDirectory(sandbox.data.resolve("imports")).resolve("import-1.jsonl"),
                TestJson.quoted(
                        "{'format':1,'files':[{'name':'old.csv','sha256':'fa593d0eba1e22ac131139ebee011f301d26acb4793cf99ea4d2ae0885e08006'}],'history':['"
                                + path + "']}"));

        sandbox.importing(rows, "--scene web").failed(1, "old.csv", "under other ids");
        sandbox.importing(rows, "").failed(1, "old.csv", "with other values", "--replace");
    }

    private String importLog(String options) {
        return sandbox.run("import --json " + options, log).json().path("id").asText();
    }

    private Path file(String name, String content) throws IOException {
        return Files.writeString(sandbox.folder.resolve(name), content);
    }

    private int eventCountOf(String user) {
        return feature(user, "event_count").asInt();
    }

    private JsonNode feature(String user, String name) {
        return new FeatureRecount(sandbox.history("event"))
                .asOf(Sandbox.NOW)
                .get("user:" + user)
                .path("features")
                .path(name);
    }
}
