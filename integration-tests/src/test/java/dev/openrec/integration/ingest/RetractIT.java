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
        RandomMessages random = new RandomMessages(1, rig.now - 60, "");
        honest = new ArrayList<>(random.events(150));
        honest.add(TestMessages.event("before", "bot", "i1", "expose", rig.now - 7));
        honest.add(TestMessages.event("long ago", "bot", "i2", "click", rig.now - 200_000));
        rig.sandbox.addHistory("event/dt=1/honest", honest);
        // With and without ids and envelopes, in a session and on items that others have too.
        rig.sandbox.addHistory(
                "event/dt=1/bot",
                IntStream.range(0, CLICKS)
                        .mapToObj(n -> {
                            String click =
                                    "{%s'userId':'bot','itemId':'i%s','sessionId':'s1','scene':'home','type':'click','value':'0.1','time':'%s'}"
                                            .formatted(
                                                    n % 2 == 0 ? "'eventId':'b" + n + "'," : "",
                                                    n % 1000,
                                                    rig.now - n / 50);
                            return n % 3 == 0 ? TestJson.quoted(click) : TestMessages.insert("event", n, click);
                        })
                        .toList());
        bots = Files.writeString(rig.sandbox.folder.resolve("bots.txt"), "bot\n");
    }

    @Test
    void aBackfillLeavesEverythingAsIfTheBotHadNeverClicked() {
        rig.run("rebuild").succeeded();
        assertThat(rig.eventCount("user:{bot}")).isEqualTo(CLICKS + 2);

        retract();
        rig.run("backfill").succeeded();

        assertOnlyHonestEventsAreServed();
    }

    @Test
    void soDoesARunningStream() throws Exception {
        CommandProcess stream = rig.start();
        stream.await(() -> rig.redis.client().zcard("event:{bot}:home:click") == 1000);

        retract();
        stream.await(() -> rig.redis.client().zcard("event:{bot}:home:click") == 1);
        stream.signal("TERM");
        stream.finish().succeeded();
        rig.catchUp().succeeded();

        assertOnlyHonestEventsAreServed();
    }

    private void retract() {
        JsonNode done = rig.run("retract --yes --json --type click --from", rig.now - 100_000, "--users", bots)
                .json();
        assertThat(done.path("events").asInt()).isEqualTo(CLICKS);
    }

    /** An item that only the bot has clicked keeps a snapshot, of zeros. */
    private void assertOnlyHonestEventsAreServed() {
        RedisContents served = RedisContents.by(rig.redis);
        SnapshotAssertions.assertCovers(
                served.snapshots(),
                new FeatureRecount(honest)
                        .asPublished(served.snapshots(), Instant.now().getEpochSecond()),
                "Redis");
        assertThat(served.sets()).isEqualTo(ServingRecount.eventSets(honest));
    }
}
