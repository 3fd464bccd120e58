package dev.openrec.integration.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.integration.support.CommandResult;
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

class RejectedTest {
    private Sandbox sandbox;

    @BeforeEach
    void newFolder(@TempDir Path folder) {
        sandbox = new Sandbox(folder);
    }

    @Test
    void rowsArePrintedUnderTheirHeaderAndCanBeImportedOnceRepaired() throws IOException {
        sandbox.importing("user;item;time\nu;i;1571062800\nu;\"j\nk\";soon\n;i;1571062800\n", "--max-rejected 5")
                .succeeded();

        assertThat(sandbox.run("rejected").succeeded().out())
                .containsSubsequence(
                        "2 rejected records",
                        "bad-time 1",
                        "1 event from standard input, first at line 3",
                        "missing-field 1");
        String printed =
                sandbox.run("rejected --print --reason bad-time").succeeded().out();
        assertThat(printed).isEqualTo("user;item;time\nu;\"j\nk\";soon\n");

        sandbox.importing(printed.replace("soon", "1571062900"), "").succeeded();
        assertThat(sandbox.records("hive")).hasSize(2);
    }

    @Test
    void aStreamsRejectedRecordsArePrintedOnceEachAndOnOneLine() throws IOException {
        String record =
                "{'format':1,'topic':'%s','partition':0,'offset':%s,'reason':'not-json','detail':'cut','entityType':'%s'%s}";
        List<String> records = Stream.of(
                        record.formatted("event", 2, "event", ",'record':'{\\n\\u001b'"),
                        record.formatted("event", 1, "event", ",'recordBase64':'e30='"),
                        record.formatted("event", 3, "event", ""),
                        record.formatted("user", 1, "user", ",'record':'['"))
                .map(TestJson::quoted)
                .toList();
        Path folder = Files.createDirectories(sandbox.data.resolve("rejected"));
        Files.write(folder.resolve("stream-a.jsonl"), records);
        Files.write(folder.resolve("stream-b.jsonl"), records.subList(0, 1));

        assertThat(sandbox.run("rejected --json").json().path("rejected").asInt())
                .isEqualTo(4);
        sandbox.run("rejected --print").failed(2, "--entity event", "--entity user");
        CommandResult events = sandbox.run("rejected --print --entity event").succeeded();
        assertThat(events.out()).isEqualTo("{}\n{ \u001b\n");
        assertThat(events.err()).contains("having no value: 1 record", "import FILE --entity event");
        sandbox.terminal = true;
        assertThat(sandbox.run("rejected --print --source event").out()).isEqualTo("{}\n{ \\u001b\n");

        Files.writeString(folder.resolve("stream-c.jsonl"), "\n{\"format\":2}");
        sandbox.run("rejected").failed(1, "stream-c.jsonl line 2", "newer openrec");
    }
}
