package dev.openrec.integration.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.integration.support.Sandbox;
import dev.openrec.testkit.TestJson;
import dev.openrec.testkit.TestMessages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Covers {@code explain}, {@code history inspect} and {@code retract}, which need no server. */
class HistoryToolsTest {
    private static final long NOW = Sandbox.NOW;

    private Sandbox sandbox;

    @BeforeEach
    void newFolder(@TempDir Path folder) {
        sandbox = new Sandbox(folder);
    }

    @Test
    void explainSaysWhichMutationWonWhyAndWhereItIs() throws IOException {
        String kept = TestMessages.event("kept", "u", "i", "click", NOW - 3);
        sandbox.addHistory(
                "event/dt=1/a",
                List.of(
                        kept,
                        TestMessages.event("deleted", "u", "i", "buy", NOW - 2),
                        TestMessages.event("moved", "u", "i", "click", NOW - 9),
                        TestMessages.event("ahead", "u", "i", "click", NOW + 4000),
                        TestMessages.event("other", "v", "i", "click", NOW)));
        sandbox.addHistory(
                "event/dt=2/b",
                List.of(
                        kept,
                        TestMessages.delete("event", (NOW - 2) * 1000, "{'eventId':'deleted'}"),
                        TestMessages.event("moved", "v", "i", "click", NOW)));
        sandbox.addHistory(
                "user/dt=1/a",
                List.of(
                        TestMessages.insert("user", 5, "{'id':'u','loginTime':'1'}"),
                        TestMessages.insert("user", 5, "{'id':'u','loginTime':'2'}")));
        sandbox.addHistory("item/dt=1/a", List.of(TestMessages.insert("item", 9, "{'id':'u'}")));

        assertThat(sandbox.run("explain user u").succeeded().out())
                .startsWith("user u: 4 events (counts 1, ahead 1, deleted 1, moved 1)")
                .containsSubsequence(
                        "won   upsert at 1970-01-01T00:00:00.005Z: the same occurredAt, and a later business time",
                        "user/dt=1/a line 2",
                        "Event ahead: ahead",
                        "Event deleted: deleted; buy by \"u\"",
                        "won   delete",
                        "a delete wins a tie",
                        "event/dt=2/b line 2",
                        "lost  upsert",
                        "event/dt=1/a line 2",
                        "Event kept: counts",
                        "event/dt=1/a line 1, and 1 repeat",
                        "Event moved: moved",
                        "the latest occurredAt",
                        "an earlier occurredAt")
                .doesNotContain("other", "item/");
        JsonNode json = sandbox.run("explain item i --limit 1 --json").json();
        assertThat(json.path("events")).hasSize(1);
        assertThat(json.at("/eventsByStanding/counts").asInt()).isEqualTo(3);
        sandbox.run("explain session u").failed(1, "No valid mutation", "session \"u\"");
    }

    @Test
    void inspectCountsDaysGapsInvalidLinesRepeatsAndTheBusiestEntities() throws IOException {
        String click = TestMessages.event("e1", "hot", "i", "click", NOW);
        sandbox.addHistory(
                "event/dt=2026-09-01/a", List.of(click, "{cut", TestMessages.event("e2", "cold", "i", "click", NOW)));
        sandbox.addHistory("event/dt=2026-09-01/b", List.of(click, TestMessages.event("e3", "hot", "j", "click", NOW)));
        sandbox.addHistory("event/dt=2026-09-05/a", List.of(click));
        sandbox.addHistory("user/dt=2026-09-03/a", List.of("{\"id\":\"u\"}"));

        JsonNode json = sandbox.run("history inspect --json").json();

        assertThat(List.of("days", "files", "smallFiles", "lines", "junk", "repeats"))
                .map(name -> json.path(name).asInt())
                .containsExactly(3, 4, 4, 7, 1, 2);
        assertThat(sandbox.run("history inspect").succeeded().out())
                .contains(
                        "no events on 2026-09-02 to 2026-09-04",
                        "not-json 1, as in event/dt=2026-09-01/a line 2",
                        "users: \"hot\" 2, \"cold\" 1",
                        "several in 1 folder");
    }

    @Test
    void retractPreviewsFirstAndThenAppendsAFullTombstoneForEachVersion() throws IOException {
        String data = "{'eventId':'e', 'userId':'bot','itemId':'i','type':'click','time':'%s','extFields':{'x':1.50}}";
        sandbox.addHistory(
                "event/dt=1/a",
                List.of(
                        TestMessages.insert("event", 7, data.formatted(86_400)),
                        TestMessages.insert("event", 9, data.formatted(200_000)),
                        TestMessages.event("too early", "bot", "i", "click", 99),
                        TestMessages.event("too late", "bot", "i", "click", 300_000),
                        TestMessages.event("other item", "bot", "j", "click", 100),
                        TestMessages.event("other action", "bot", "i", "buy", 100),
                        TestMessages.event("was the bot's", "bot", "i", "click", 100),
                        TestMessages.event("was the bot's", "u", "i", "click", 101)));
        Path items = Files.writeString(sandbox.folder.resolve("items"), "i\n");
        sandbox.input = "bot;;\n7.0\n".getBytes(UTF_8);
        String command = "retract --users - --type click --from 100 --to 300000 --items";

        assertThat(sandbox.run(command, items).succeeded().out())
                .contains(
                        "Matched 1 event of 1 user on 1 item",
                        "Nothing matches 1 user (\"7.0\"); has a spreadsheet",
                        "Add --yes to append 2 tombstones");
        sandbox.run(command, items, "--yes", "--dry-run").succeeded();
        assertThat(sandbox.data.toFile().list()).containsExactly("hive");
        assertThat(sandbox.files("hive")).hasSize(1);

        sandbox.run(command, items, "--yes").succeeded();

        assertThat(sandbox.lines("hive/event/dt=1970-01-02"))
                .containsExactly(TestMessages.delete("event", 7, data.formatted(86_400)));
        assertThat(sandbox.lines("hive/event/dt=1970-01-03"))
                .containsExactly(TestMessages.delete("event", 9, data.formatted(200_000)));

        // Simulate a kill between writing the two files, before the inventory lists either of them.
        FileUtils.deleteDirectory(sandbox.data.resolve("inventory").toFile());
        FileUtils.deleteDirectory(
                sandbox.data.resolve("hive/event/dt=1970-01-02").toFile());
        assertThat(sandbox.run(command, items, "--yes", "--json")
                        .json()
                        .path("tombstones")
                        .asInt())
                .isOne();
        assertThat(sandbox.run(command, items, "--yes").succeeded().out())
                .contains("Nothing to retract", "Retracted before");
        assertThat(sandbox.files("hive")).hasSize(3);

        FileUtils.deleteDirectory(
                sandbox.data.resolve("hive/event/dt=1970-01-02").toFile());
        sandbox.run(command, items).failed(1, "is gone");
        sandbox.run(command, items, "--yes").failed(1, "is gone");
    }

    @Test
    void anEventAtTheMessageSizeLimitStillGetsATombstone() throws IOException {
        String empty = TestJson.quoted("{'userId':'u','itemId':'i','type':'click','time':'1e2','content':''}");
        sandbox.addHistory(
                "event/dt=1/a", List.of(empty.replace("\"\"", '"' + "x".repeat((1 << 20) - empty.length()) + '"')));

        sandbox.run("retract --yes --type click").succeeded();

        assertThat(sandbox.run("explain user u").succeeded().out()).startsWith("user u: 1 event (deleted 1)");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "'a\nb,spam'|line 2 has several cells",
                "'\"a\";\"b\"'|line 1 has several cells",
                "'\n \n,,'|has no ids",
                "'a\0'|UTF-8"
            })
    void aListOfIdsThatCouldBeMisreadIsRefused(String ids, String cause) {
        sandbox.input = ids.getBytes(UTF_8);

        sandbox.run("retract --yes --users -").failed(1, "Nothing was done", cause);
    }

    @Test
    void retractNeedsAValidSelectionOfEvents() {
        sandbox.run("retract --yes").failed(2, "Choose the events");
        sandbox.run("retract --yes --from 2026").failed(2, "could be a date or an epoch time");
        sandbox.run("retract --from 2026-01-02 --to 2026-01-02").failed(2, "--to must be after --from");
    }
}
