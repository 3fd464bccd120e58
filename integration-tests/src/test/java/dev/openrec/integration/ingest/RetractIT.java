package dev.openrec.integration.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.integration.support.CommandProcess;
import dev.openrec.integration.support.StreamTestBase;
import dev.openrec.testkit.FeatureRecount;
import dev.openrec.testkit.RandomMessages;
import dev.openrec.testkit.RedisContents;
import dev.openrec.testkit.ServingRecount;
import dev.openrec.testkit.SnapshotAssertions;
import dev.openrec.testkit.TestJson;
import dev.openrec.testkit.TestMessages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RetractIT extends StreamTestBase {
    private static final int CLICKS = 100_000;

    private List<String> honest;
    private Path bots;

    @BeforeEach
    void aBotAmongHonestUsers() throws IOException {
        RandomMessages random = new RandomMessages(1, fixture.now - 60, "");
        honest = new ArrayList<>(random.events(150));
        honest.add(TestMessages.event("before", "bot", "i1", "expose", fixture.now - 7));
        honest.add(TestMessages.event("long ago", "bot", "i2", "click", fixture.now - 200_000));
        fixture.sandbox.addHistory("event/dt=1/honest", honest);
        // The bot's clicks come with and without ids and envelopes. They share a session and items with honest users.
        fixture.sandbox.addHistory(
                "event/dt=1/bot",
                IntStream.range(0, CLICKS)
                        .mapToObj(n -> {
                            String click =
                                    "{%s'userId':'bot','itemId':'i%s','sessionId':'s1','scene':'home','type':'click','value':'0.1','time':'%s'}"
                                            .formatted(
                                                    n % 2 == 0 ? "'eventId':'b" + n + "'," : "",
                                                    n % 1000,
                                                    fixture.now - n / 50);
                            return n % 3 == 0 ? TestJson.quoted(click) : TestMessages.insert("event", n, click);
                        })
                        .toList());
        bots = Files.writeString(fixture.sandbox.folder.resolve("bots.txt"), "bot\n");
    }

    @Test
    void aBackfillLeavesEverythingAsIfTheBotHadNeverClicked() {
        fixture.run("rebuild").succeeded();
        assertThat(fixture.eventCount("user:{bot}")).isEqualTo(CLICKS + 2);

        retract();
        fixture.run("backfill").succeeded();

        assertOnlyHonestEventsAreServed();
    }

    @Test
    void aRunningStreamLeavesEverythingAsIfTheBotHadNeverClicked() throws Exception {
        CommandProcess stream = fixture.start();
        stream.await(() -> fixture.redis.client().zcard("event:{bot}:home:click") == 1000);

        retract();
        stream.await(() -> fixture.redis.client().zcard("event:{bot}:home:click") == 1);
        stream.signal("TERM");
        stream.finish().succeeded();
        fixture.catchUp().succeeded();

        assertOnlyHonestEventsAreServed();
    }

    private void retract() {
        JsonNode done = fixture.run("retract --yes --json --type click --from", fixture.now - 100_000, "--users", bots)
                .json();
        assertThat(done.path("events").asInt()).isEqualTo(CLICKS);
    }

    /** An item that only the bot has clicked keeps a snapshot in which every count is zero. */
    private void assertOnlyHonestEventsAreServed() {
        RedisContents served = RedisContents.by(fixture.redis);
        SnapshotAssertions.assertCovers(
                served.snapshots(),
                new FeatureRecount(honest)
                        .asPublished(served.snapshots(), Instant.now().getEpochSecond()),
                "Redis");
        assertThat(served.sets()).isEqualTo(ServingRecount.eventSets(honest));
    }
}
