package dev.openrec.integration.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.integration.support.CommandResult;
import dev.openrec.integration.support.StreamTestBase;
import dev.openrec.testkit.TestMessages;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Starts the embedded Flink job without a checkpoint, on a data folder that has a generation. */
class FlinkStateLoadIT extends StreamTestBase {
    @Test
    void aNewStateLoadsTheGenerationThenReadsOnlyWhatIsNewerAndPublishesEverything() throws Exception {
        fixture.sendRandom(1);
        fixture.send("event", fixture.clicks(0, 4200));
        fixture.send(
                "event",
                TestMessages.event("shared-key", "u}:x", "i", "click", fixture.now),
                TestMessages.event("tomorrow", "u", "later", "click", fixture.now + 86_400));
        fixture.catchUp().succeeded();
        fixture.run("rebuild").succeeded();
        fixture.sendRandom(2);
        fixture.send("event", delete("e0"), delete("tomorrow"));
        fixture.catchUp().succeeded();
        fixture.send("event", delete("e1"), delete("shared-key"), fixture.clicks(2, 3)[0]);
        fixture.loseState();
        fixture.redis.client().flushAll();
        fixture.useHBase();

        // At this interval, Flink tries to take checkpoints throughout the load.
        CommandResult result =
                fixture.catchUpOn("flink", "--json", "--set", "stream.checkpoint.ms=50", "--set", "job.parallelism=3");

        assertThat(result.succeeded().err()).contains("Loading generation").doesNotContain("again");
        assertThat(result.json().path("records").asLong()).isEqualTo(3);
        assertThat(result.json().path("published").asBoolean()).isTrue();
        assertThat(fixture.clickCount()).isEqualTo(4198);
        fixture.assertServesItsHistory();
        fixture.assertVerifyIsClean();
    }

    @Test
    void aDamagedGenerationIsPassedOverForHistory() throws Exception {
        fixture.send("event", fixture.clicks(0, 10));
        fixture.catchUp().succeeded();
        fixture.run("rebuild").succeeded();
        try (Stream<Path> files = Files.walk(fixture.sandbox.data.resolve("feature-tables"))) {
            Path state = files.filter(file -> file.getFileName().toString().startsWith("state"))
                    .findFirst()
                    .orElseThrow();
            byte[] bytes = Files.readAllBytes(state);
            bytes[20] ^= 1;
            Files.write(state, bytes);
        }
        fixture.loseState();
        fixture.redis.client().flushAll();

        assertThat(fixture.catchUpOn("flink").succeeded().err()).contains("is damaged", "Reading all of history");

        assertThat(fixture.clickCount()).isEqualTo(10);
        fixture.assertServesItsHistory();
    }

    private String delete(String eventId) {
        return TestMessages.delete("event", fixture.now * 1000, "{'eventId':'" + eventId + "'}");
    }
}
