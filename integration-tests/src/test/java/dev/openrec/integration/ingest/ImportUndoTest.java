package dev.openrec.integration.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.integration.support.Sandbox;
import dev.openrec.testkit.TestJson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Checks what {@code import --undo} and {@code import --replace} do to the data folder. */
class ImportUndoTest {
    private static final String HEADER = "user,item,time\n";
    private static final String MONDAY = "u,a,2019-10-14\nu,b,2019-10-14\n";
    private static final String TUESDAY = "u,c,2019-10-15\n";

    private Sandbox sandbox;
    private Path log;

    @BeforeEach
    void sandbox(@TempDir Path folder) throws IOException {
        sandbox = new Sandbox(folder);
        log = file("log.csv", MONDAY + TUESDAY + "u,d,soon\n");
    }

    @Test
    void anUndoRemovesTheRowsAndTheImportRecordAndTheFileCanBeImportedAgain() throws IOException {
        importing("", file("other.csv", "v,a,2019-10-14\nv,b,later\n"));
        List<String> before = stored();
        String id = importing("", log);
        List<String> after = stored();

        JsonNode planned = sandbox.run("import --undo --dry-run --json", log).json();
        assertThat(planned)
                .isEqualTo(TestJson.parse(TestJson.quoted("{'dryRun':true,'id':'" + id
                        + "','files':['log.csv'],'historyFiles':2,'sharedHistoryFiles':0,'rejectedFiles':1}")));
        assertThat(stored()).isEqualTo(after);

        assertThat(sandbox.run("import --undo", log).succeeded().out())
                .contains("Undid import " + id, "2 files removed");
        assertThat(stored()).isEqualTo(before);

        importing("--scene web", log);
        assertThat(events()).containsExactly("u a web", "u b web", "u c web", "v a default");
    }

    @Test
    void recordsSharedWithAnotherImportAreKept() throws IOException {
        importing("", log);
        importing("", file("later.csv", TUESDAY + "u,e,2019-10-16\n"));

        assertThat(sandbox.run("import --undo", log).succeeded().out()).contains("1 file kept for another import");

        assertThat(events()).containsExactly("u c default", "u e default");
    }

    @Test
    void anImportIsUndoneInMergedFilesEvenIfItWasRepeatedFromACopy() throws IOException {
        String id = importing("", log);
        importing("", file("other.csv", "v,a,2019-10-14\n"));
        sandbox.run("history compact").succeeded();
        assertThat(importing("", Files.copy(log, log.resolveSibling("copy.csv"))))
                .isEqualTo(id);

        sandbox.run("import --undo", id).succeeded();

        assertThat(events()).containsExactly("v a default");
        assertThat(sandbox.files("rejected")).isEmpty();
        assertThat(sandbox.files("imports")).hasSize(1);
    }

    @Test
    void aNameThatFitsNoImportOrSeveralListsTheCandidates() throws IOException {
        sandbox.run("import --undo", log).failed(1, "has no imports");
        assertThat(sandbox.data).doesNotExist();
        String first = importing("", log);
        String second = importing("--scene web --add-anyway", log);
        Path otherFileWithSameName = Files.writeString(
                Files.createDirectory(sandbox.folder.resolve("elsewhere")).resolve("log.csv"), HEADER);
        List<String> before = stored();

        sandbox.run("import --undo", log).failed(1, "2 imports read", first, second);
        sandbox.run("import --undo", otherFileWithSameName).failed(1, "no import has", first, second);
        sandbox.run("import --undo nothing.csv").failed(1, "no import has", first, second);
        sandbox.run("import --undo").failed(2, "--undo needs");
        sandbox.run("import --undo --scene web", log).failed(2, "--scene does not apply");
        assertThat(stored()).isEqualTo(before);

        sandbox.run("import --undo", second).succeeded();
        Files.delete(log);
        sandbox.run("import --undo", log).succeeded();
        assertThat(stored()).isEmpty();
    }

    @Test
    void anImportOfSeveralFilesIsUndoneOrReplacedOnlyWhole() throws IOException {
        Path other = file("other.csv", "v,a,2019-10-14\n");
        String id = importing("", log, other);

        sandbox.run("import --undo", log).failed(1, "read other files too", id);
        sandbox.run("import --replace --scene web", log).failed(1, "--replace would lose", "--undo " + id);
        assertThat(events()).hasSize(4).allMatch(event -> event.endsWith("default"));

        sandbox.run("import --undo", other, log).succeeded();
        assertThat(stored()).isEmpty();
    }

    @Test
    void aKilledUndoIsCompletedByRunningItAgain() throws IOException {
        String id = importing("", log);
        Path importRecord = sandbox.files("imports").get(0);
        byte[] content = Files.readAllBytes(importRecord);
        sandbox.run("import --undo", id).succeeded();
        Files.write(importRecord, content);

        sandbox.run("import --undo", id).succeeded();

        assertThat(stored()).isEmpty();
    }

    @Test
    void aReplacementLeavesOnlyTheNewRows() throws IOException {
        sandbox.run("import --replace", log).failed(1, "no earlier import");
        String first = importing("", log);
        String corrected = importing("--revision 1", log);

        assertThat(sandbox.run("import --replace --dry-run --scene web", log)
                        .succeeded()
                        .out())
                .contains("Replaces", first, corrected);
        assertThat(events()).allMatch(event -> event.endsWith("default"));

        importing("--replace --scene web", log);
        importing("--replace --scene web", log);
        assertThat(events()).containsExactly("u a web", "u b web", "u c web");
        assertThat(sandbox.files("imports")).hasSize(1);
        assertThat(sandbox.lines("rejected")).hasSize(1);
    }

    @Test
    void aFileWithAnAddedColumnReplacesItsEarlierFormUnlessItHasFewerDays() throws IOException {
        importing("", log);
        String wider = "user,item,time,scene\n";

        sandbox.importing(wider + MONDAY.replace("\n", ",app\n"), "--replace").failed(1, "--replace would lose");
        sandbox.importing(wider + (MONDAY + TUESDAY).replace("\n", ",app\n"), "--replace")
                .succeeded();

        assertThat(events()).containsExactly("u a app", "u b app", "u c app");
        assertThat(sandbox.files("rejected")).isEmpty();
    }

    @Test
    void aCorrectionOfAFewRowsDoesNotReplaceAWholeImport() throws IOException {
        String header = "id,user,item,time\n";
        sandbox.importing(header + "1,u,a,1700000000\n2,u,b,1700000001\n3,u,c,1700000002\n", "")
                .succeeded();
        String correction = header + "2,u,x,1700000001\n";

        assertThat(sandbox.importing(correction, "")
                        .failed(1, "higher --revision")
                        .err())
                .doesNotContain("--replace");
        sandbox.importing(correction, "--replace").failed(1, "--replace would lose");
        assertThat(inserts()).hasSize(3);
    }

    @Test
    void aFileCanBeImportedAsEventsAndThenAsItems() throws IOException {
        importing("", log);
        String asItems = "--entity item --columns id=item,time=";

        importing(asItems + " --max-rejected 1", log);
        importing(asItems + " --max-rejected 1 --replace --scene web", log);

        assertThat(inserts()).hasSize(3);
    }

    @Test
    void aCorrectionOfItemsWithoutTimesIsCheckedOnALaterDayToo() throws IOException {
        sandbox.importing("id,title\na,old\n", "--entity item").succeeded();
        sandbox.clock += 3 * 86_400;

        sandbox.importing("id,title\na,new\n", "--entity item").failed(1, "higher --revision");
        sandbox.importing("id,title\na,new\n", "--entity item --replace").succeeded();
        assertThat(sandbox.history("item")).noneMatch(line -> line.contains("old"));
    }

    /** Returns the import's id. */
    private String importing(String options, Object... files) {
        return sandbox.run(("import --json " + options).strip(), files)
                .json()
                .path("id")
                .asText();
    }

    private Path file(String name, String rows) throws IOException {
        return Files.writeString(sandbox.folder.resolve(name), HEADER + rows);
    }

    /** Returns the lines of history without the deletes that an undo leaves. */
    private List<String> inserts() {
        return sandbox.history("event").stream()
                .filter(line -> !line.contains("DELETE"))
                .toList();
    }

    /** Returns the user, item and scene of every insert. */
    private List<String> events() {
        return inserts().stream()
                .map(line -> TestJson.parse(line).path("data"))
                .map(event -> event.path("userId").asText() + " "
                        + event.path("itemId").asText() + " "
                        + event.path("scene").asText())
                .sorted()
                .toList();
    }

    /** Returns the inserts, the rejected records and the import records. */
    private List<String> stored() throws IOException {
        return Stream.of(inserts(), sandbox.lines("rejected"), sandbox.lines("imports"))
                .flatMap(List::stream)
                .toList();
    }
}
