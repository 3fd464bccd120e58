package dev.openrec.integration.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.integration.support.Sandbox;
import dev.openrec.integration.support.StreamTestBase;
import dev.openrec.testkit.TestMessages;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReplayIT extends StreamTestBase {
    @Test
    void historyIsSentToItsTopicsWithTheKeysThatRecServerUses() throws Exception {
        Sandbox source = new Sandbox(fixture.sandbox.folder.resolve("source"));
        String event = TestMessages.event("e", "用户", "i", "click", 100);
        source.addHistory("event/dt=1/part-0", List.of(event, "", "{cut"));
        source.addHistory("event/dt=1/.part-1.inprogress", List.of(event));
        source.addHistory("item/dt=1/part-0", List.of("{ \"id\": \"i\" }"));
        source.addHistory("user/dt=1/part-0", List.of(TestMessages.delete("user", 1, "{'id':'u'}")));

        assertThat(fixture.run("replay --dry-run", source.data).succeeded().out())
                .contains("would send 4 lines from 3 files");
        assertThat(fixture.run("replay", source.data).succeeded().out())
                .contains("Sent 4 lines", "1 of them", "part-0 line 3");
        fixture.run("replay", source.data.resolve("hive/item/dt=1/part-0")).succeeded();

        assertThat(fixture.records("event")).containsExactlyInAnyOrder("用户=" + event, "={cut");
        assertThat(fixture.records("item")).containsExactly("i={ \"id\": \"i\" }", "i={ \"id\": \"i\" }");
        assertThat(fixture.records("user")).singleElement().asString().startsWith("u={");
    }

    @Test
    void shiftingPutsTheNewestPastEventAtNowAndKeepsTheGaps() throws Exception {
        long now = fixture.now;
        Path file = Files.write(
                fixture.sandbox.folder.resolve("events.jsonl"),
                Stream.of(now - 900, now - 1000, now + 50)
                        .map(time -> TestMessages.event("e", "u", "i", "click", time))
                        .toList());

        fixture.sandbox.run("replay --shift-to-now --rate 1000", file).succeeded();

        assertThat(fixture.records("event"))
                .isEqualTo(Stream.of(now, now - 100, now + 950)
                        .map(time -> "u=" + TestMessages.event("e", "u", "i", "click", time))
                        .toList());
    }

    @Test
    void shiftingAnOldEventThatWasSentRecentlyDoesNotDateItFarAhead() throws Exception {
        long now = fixture.now;
        String data = "{'userId':'u','itemId':'i','time':%d}";
        Path file = Files.writeString(
                fixture.sandbox.folder.resolve("events.jsonl"),
                TestMessages.insert("event", (now - 10) * 1000, data.formatted(now - 30_000_000)));

        fixture.sandbox.run("replay --shift-to-now", file).succeeded();

        assertThat(fixture.records("event"))
                .containsExactly("u=" + TestMessages.insert("event", (now + 3600) * 1000, data.formatted(now)));
    }

    @Test
    void aFileThatCannotBeSentSendsNothing() throws Exception {
        Path file = fixture.sandbox.folder.resolve("input");

        fixture.run("replay", file).failed(1, "no file or folder");
        fixture.run("replay", Files.writeString(file, "user,item\nu,i\n"))
                .failed(1, "no valid message", "input line 1", "Import other formats");
        fixture.run("replay", Files.write(file, List.of(fixture.clicks(0, 1)[0], "x".repeat(2 << 20))))
                .failed(1, "input line 2", "1 MiB");
        fixture.run("replay", Files.write(file, List.of("[", fixture.clicks(0, 1)[0], "]")))
                .failed(1, "one JSON document");
        fixture.run("replay --rate 0", file).failed(2, "--rate");

        assertThat(fixture.records("event")).isEmpty();
    }
}
