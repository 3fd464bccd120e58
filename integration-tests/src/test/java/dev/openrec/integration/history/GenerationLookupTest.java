package dev.openrec.integration.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.history.task.TaskRunner;
import dev.openrec.integration.support.CommandResult;
import dev.openrec.integration.support.Sandbox;
import dev.openrec.testkit.RandomMessages;
import dev.openrec.testkit.TestMessages;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Checks that {@code explain} and {@code retract} say the same with a generation as they do when they scan history. */
class GenerationLookupTest {
    private static final long NOW = Sandbox.NOW;
    private static final String BOM = "\uFEFF";
    private static final String DAY = "event/dt=2026-09-01/";

    private Sandbox sandbox;

    @BeforeEach
    void newFolder(@TempDir Path folder) {
        sandbox = new Sandbox(folder);
    }

    @Test
    void theAnswersEqualThoseOfAScanThroughNewHistoryAndCompactions() throws IOException {
        RandomMessages random = new RandomMessages(7, NOW - 60, "");
        List<String> events = random.events(400).stream().distinct().collect(Collectors.toList());
        Collections.shuffle(events, new Random(7));
        List<ArrayList<String>> parts = TaskRunner.split(events, 8);
        write(DAY + "bom", BOM + String.join("\n", parts.get(0)));
        write(DAY + "crlf", "\r\n" + String.join("\r\n \r\n", parts.get(1)) + "\r\n{cut\r\n");
        write(DAY + "cr", BOM + String.join("\r", parts.get(2)) + "\r");
        write(DAY + "packed.gz", BOM + String.join("\r\n", parts.get(3)));
        write(DAY + "repeats", String.join("\n" + BOM, parts.get(0).subList(0, 20)));
        sandbox.addHistory("user/dt=2026-09-01/a", random.profiles("user", 40));
        sandbox.addHistory("item/dt=2026-09-01/a", random.profiles("item", 60));
        sandbox.run("rebuild").succeeded();
        assertAnswersEqualAScan();

        write(DAY + "late", BOM + String.join("\r\n", parts.get(4)));
        sandbox.addHistory("event/dt=2026-09-02/a", parts.get(5));
        sandbox.addHistory("event/dt=2026-09-03/repeats", parts.get(1));
        sandbox.addHistory("user/dt=2026-09-02/a", random.profiles("user", 20));
        assertAnswersEqualAScan();

        sandbox.run("history compact").succeeded();
        assertAnswersEqualAScan();

        sandbox.run("rebuild").succeeded();
        write(DAY + "a-later-one", BOM + String.join("\n", parts.get(6)));
        sandbox.clock += 2 * 86_400;
        sandbox.run("history compact").succeeded();
        sandbox.addHistory("event/dt=2026-09-04/a", parts.get(7));
        assertAnswersEqualAScan();
    }

    @Test
    void otherEntitiesHistoryIsNotReadUnlessTheListOfIdsIsVeryLong() throws IOException {
        sandbox.addHistory(DAY + "mine", List.of(TestMessages.event("mine", "u", "i", "click", NOW)));
        sandbox.addHistory(DAY + "other", List.of(TestMessages.event("other", "v", "j", "click", NOW)));
        sandbox.run("rebuild").succeeded();
        // Only a command that reads the other file can see this change.
        replaceUnnoticed(DAY + "other", TestMessages.event("other", "u", "i", "click", NOW));

        assertThat(sandbox.run("explain user u").succeeded().out()).startsWith("user u: 1 event ");
        assertThat(retract("--users", "u").out()).startsWith("Matched 1 event ");
        assertThat(retract("--items", "i").out()).startsWith("Matched 1 event ");
        String manyIds = IntStream.range(0, 2000).mapToObj(id -> "\nx" + id).collect(Collectors.joining());
        assertThat(retract("--users", "u" + manyIds).out()).startsWith("Matched 2 events ");
    }

    @Test
    void anEntityWithMuchOfHistoryIsFoundWhole() throws IOException {
        sandbox.addHistory(
                DAY + "a",
                IntStream.range(0, 1500)
                        .mapToObj(i -> TestMessages.event("e" + i, "u", "i", "click", NOW - i))
                        .toList());
        sandbox.run("rebuild").succeeded();

        assertThat(sandbox.run("explain item i").succeeded().out()).startsWith("item i: 1,500 events ");
    }

    @Test
    void retractAppendsTombstonesForStoredAndNewerVersions() throws IOException {
        sandbox.addHistory(
                DAY + "a",
                List.of(
                        TestMessages.event("stays a bot", "bot", "i", "click", NOW - 9),
                        TestMessages.event("becomes a bot", "u", "i", "click", NOW - 9),
                        TestMessages.event("was a bot", "bot", "i", "click", NOW - 9)));
        sandbox.run("rebuild").succeeded();
        sandbox.addHistory(
                DAY + "b",
                List.of(
                        TestMessages.event("becomes a bot", "bot", "i", "click", NOW),
                        TestMessages.event("was a bot", "u", "i", "click", NOW)));

        assertThat(retract("--yes --users", "bot").out()).contains("Retracted 2 events", "Appended 3 tombstones");

        assertThat(retract("--yes --users", "bot").out()).contains("Nothing to retract");
        assertThat(sandbox.run("explain item i").out()).startsWith("item i: 3 events (counts 1, deleted 2)");
    }

    @Test
    void historyIsScannedIfTheGenerationIsDamagedOrNoLongerDescribesIt() throws IOException {
        sandbox.addHistory(DAY + "a", List.of(TestMessages.event("e", "u", "i", "click", NOW)));
        sandbox.run("rebuild").succeeded();

        replaceUnnoticed(DAY + "a", TestMessages.event("e", "u", "j", "click", NOW));
        CommandResult changed = sandbox.run("explain user u").succeeded();
        assertThat(changed.err()).contains("Reading all of history", "no longer has the message");
        assertThat(changed.out()).contains("on \"j\"");

        FileUtils.deleteDirectory(sandbox.data.resolve("feature-tables").toFile());
        CommandResult pruned = sandbox.run("explain user u").succeeded();
        assertThat(pruned.err()).contains("Reading all of history", "is damaged");
        assertThat(pruned.out()).isEqualTo(changed.out());
    }

    private void assertAnswersEqualAScan() throws IOException {
        List<String> entities = List.copyOf(sandbox.run("export").snapshots().keySet());
        List<Path> filesBefore = sandbox.files("");
        List<String> lookedUp = answersAbout(entities);
        assertThat(sandbox.files("")).isEqualTo(filesBefore);

        Path hidden = Files.move(sandbox.data.resolve("features"), sandbox.folder.resolve("hidden"));
        assertThat(lookedUp).isEqualTo(answersAbout(entities));
        Files.move(hidden, sandbox.data.resolve("features"));
    }

    private List<String> answersAbout(List<String> entities) {
        List<CommandResult> results = new ArrayList<>();
        for (String kind : List.of("user", "item", "session")) {
            List<String> ids = entities.stream()
                    .filter(entity -> entity.startsWith(kind + ":"))
                    .map(entity -> entity.substring(kind.length() + 1))
                    .sorted()
                    .limit(4)
                    .toList();
            ids.forEach(id -> results.add(
                    sandbox.run("explain --json --limit 1000 -- " + kind, id).succeeded()));
            if (!kind.equals("session")) {
                results.add(retract("--" + kind + "s", String.join("\n", ids)));
            }
        }
        assertThat(results)
                .hasSizeGreaterThan(10)
                .allSatisfy(result -> assertThat(result.err()).doesNotContain("all of history"));
        return results.stream().map(CommandResult::out).toList();
    }

    private CommandResult retract(String options, String ids) {
        sandbox.input = ids.getBytes(UTF_8);
        return sandbox.run("retract " + options + " -").succeeded();
    }

    private void write(String path, String text) throws IOException {
        Path file = sandbox.data.resolve("hive").resolve(path);
        Files.createDirectories(file.getParent());
        try (OutputStream plain = Files.newOutputStream(file);
                OutputStream out = path.endsWith(".gz") ? new GZIPOutputStream(plain) : plain) {
            out.write(text.getBytes(UTF_8));
        }
    }

    /** Replaces a file's one line with another of the same length, and keeps the modification time. */
    private void replaceUnnoticed(String path, String line) throws IOException {
        Path file = sandbox.data.resolve("hive").resolve(path);
        FileTime modified = Files.getLastModifiedTime(file);
        Files.write(file, List.of(line));
        Files.setLastModifiedTime(file, modified);
    }
}
