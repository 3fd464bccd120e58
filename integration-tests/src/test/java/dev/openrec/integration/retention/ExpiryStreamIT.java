package dev.openrec.integration.retention;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.integration.support.CommandProcess;
import dev.openrec.integration.support.StreamTestBase;
import dev.openrec.serving.redis.RedisCommand;
import dev.openrec.testkit.RandomMessages;
import dev.openrec.testkit.TestMessages;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/** An expiry leaves nothing in Redis of the old events that a stream has published, whether or not history has them. */
class ExpiryStreamIT extends StreamTestBase {
    private static final long DAY = 86_400;
    private static final String EXPIRE = "history expire --yes --allow-most --json --older-than";

    @Test
    void afterAStreamHasRunOnlyTheChangedKeysAreRefreshed() throws Exception {
        Jedis redis = fixture.redis.client();
        RandomMessages messages = new RandomMessages(1, fixture.now - 60, "");
        List<String> events = messages.shuffledWithRepeats(messages.events(300));
        // Each part is published, so Redis has also had the versions that later parts replace.
        for (List<String> part : RedisCommand.partition(events, events.size() / 3 + 1)) {
            fixture.send("event", part.toArray(String[]::new));
            fixture.catchUp().succeeded();
        }

        for (String age : List.of("30d", "3d")) {
            redis.configResetStat();
            assertThat(fixture.run(EXPIRE, age).json().path("events").asInt()).isPositive();

            assertThat(redis.info("commandstats")).doesNotContain("cmdstat_scan");
            fixture.assertServesItsHistory();
            fixture.catchUp().succeeded();
            fixture.assertVerifyIsClean();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void keysAreRefreshedDuringTheWaitForTheStreamAndAgainAfterIt(boolean redisLosesFirstPass) throws Exception {
        Jedis redis = fixture.redis.client();
        long old = fixture.now - 9 * DAY;
        fixture.send("event", TestMessages.event("old", "ann", "tent", "click", old));
        fixture.send("event", fixture.clicks(0, 1));
        fixture.catchUp().succeeded();
        CommandProcess stream = fixture.start("--set", "stream.checkpoint.ms=600000");
        fixture.send("event", fixture.clicks(1, 2));
        stream.await(() -> fixture.clickCount() == 2);
        // Without a checkpoint, the snapshots of these events stay newer than the durable watermark.
        fixture.sandbox
                .importing(
                        TestMessages.event("of-bob", "bob", "mat", "click", old) + "\n"
                                + TestMessages.event("of-u", "u", "mat", "click", old),
                        "")
                .succeeded();
        stream.await(() -> redis.exists("feature:user:{bob}") && fixture.clickCount() == 3);
        stream.signal("STOP");
        byte[] snapshotOfAnn = redis.dump("feature:user:{ann}");
        redis.configResetStat();

        CommandProcess expiry =
                fixture.command("history", "expire", "--yes", "--allow-most", "--json", "--older-than", "5d");
        expiry.await(() -> redis.exists("openrec:removals"));

        assertThat(keysOfOldEvent()).isEmpty();
        assertThat(redis.exists("feature:user:{bob}")).isTrue();

        if (redisLosesFirstPass) {
            redis.restore("feature:user:{ann}", 0, snapshotOfAnn);
            redis.del("openrec:removals");
        }
        stream.signal("CONT");
        expiry.finish().succeeded();

        assertThat(redis.exists("feature:user:{ann}", "feature:user:{bob}", "feature:item:{mat}"))
                .isZero();
        assertThat(fixture.clickCount()).isEqualTo(2);
        assertThat(redis.info("commandstats")).doesNotContain("cmdstat_scan");
        stream.signal("TERM");
        stream.finish().succeeded();
        fixture.assertServesItsHistory();
    }

    @Test
    void anOldEventThatReachesHistoryDuringTheExpiryGoesToo() throws Exception {
        CommandProcess stream = publishOldEventWithoutCommit();

        fixture.run(EXPIRE, "5d").succeeded();

        assertThat(keysOfOldEvent()).isEmpty();
        assertThat(fixture.history("event")).noneMatch(line -> line.contains("ann"));
        stream.signal("TERM");
        stream.finish().succeeded();
        fixture.assertVerifyIsClean();
    }

    @Test
    void anOldEventThatAKilledStreamHasPublishedGoesToo() throws Exception {
        publishOldEventWithoutCommit().kill();

        fixture.run(EXPIRE, "5d").succeeded();

        assertThat(keysOfOldEvent()).isEmpty();
    }

    @Test
    void ifTheStreamHasGivenUpItsLeaseThenItsNextStartTellsTheNextExpiry() throws Exception {
        publishOldEventWithoutCommit().kill();
        FileUtils.deleteDirectory(
                fixture.sandbox.data.resolve("_work/stream.lease").toFile());
        fixture.run(EXPIRE, "5d").succeeded();
        fixture.catchUp().succeeded();

        fixture.run(EXPIRE, "5d").succeeded();

        assertThat(keysOfOldEvent()).isEmpty();
        fixture.assertVerifyIsClean();
    }

    private CommandProcess publishOldEventWithoutCommit() throws Exception {
        fixture.send("event", fixture.clicks(0, 1));
        fixture.catchUp().succeeded();
        CommandProcess stream = fixture.start("--set", "stream.checkpoint.ms=600000");
        fixture.send("event", fixture.clicks(1, 2));
        stream.await(() -> fixture.clickCount() == 2);
        fixture.send("event", TestMessages.event("old", "ann", "tent", "click", fixture.now - 9 * DAY));
        stream.await(() -> keysOfOldEvent().size() == 2);
        assertThat(fixture.history("event")).noneMatch(line -> line.contains("ann"));
        return stream;
    }

    private List<String> keysOfOldEvent() {
        return Stream.of("feature:user:{ann}", "event:{ann}:home:click")
                .filter(fixture.redis.client()::exists)
                .toList();
    }
}
