package dev.openrec.integration.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.integration.support.CommandProcess;
import dev.openrec.integration.support.StreamTestBase;
import dev.openrec.testkit.RedisContents;
import dev.openrec.testkit.SharedTestData;
import dev.openrec.testkit.TestMessages;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Sends real logs through Kafka while the stream is killed repeatedly. */
class StreamKillIT extends StreamTestBase {
    private static final int KILLS = 10;
    /** A few awkward cases lie this far after the others. The test shifts them to end at the present time. */
    private static final long FUTURE_SECONDS = 40 * 86_400;

    @Test
    void afterManyKillsRedisMatchesRebuildAndTheRecount() throws Exception {
        Path shop = fixture.importShopLog();
        Path awkward = SharedTestData.file("cases/awkward.events.jsonl");
        fixture.useHBase();
        Random random = new Random(7);
        CommandProcess shopTraffic = fixture.command("replay", shop, "--shift-to-now", "--rate", 400, "--json");
        Map<String, Long> highestCounts = new HashMap<>();

        for (int kill = 0; kill < KILLS; kill++) {
            CommandProcess stream = fixture.start();
            fixture.sendRandom(kill);
            if (kill == 2) {
                fixture.sandbox.clock = Instant.now().getEpochSecond() + FUTURE_SECONDS;
                fixture.sandbox.run("replay --shift-to-now", awkward).succeeded();
            }
            String commitMarker = fixture.redis.client().get("openrec:stream");
            stream.await(() -> !Objects.equals(fixture.redis.client().get("openrec:stream"), commitMarker));
            long killAt = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(random.nextInt(4000));
            stream.await(() -> checkNoCountFalls(highestCounts) && System.nanoTime() > killAt);
            assertThat(stream.kill().err()).doesNotContain("Waiting up to");
            for (Path file : fixture.sandbox.files("hive")) {
                assertThat(Files.readString(file)).endsWith("\n");
            }
        }
        assertThat(shopTraffic
                        .finish()
                        .json()
                        .at("/lines/" + fixture.prefix + "event")
                        .asInt())
                .isEqualTo(17_434);
        fixture.catchUp().succeeded();

        checkNoCountFalls(highestCounts);
        assertThat(highestCounts.values()).anyMatch(count -> count > 0);
        assertThat(fixture.history("event").stream()
                        .filter(Pattern.compile("\"eventId\":\"[0-9a-f]{32}-").asPredicate())
                        .distinct()
                        .count())
                .isEqualTo(17_434);
        fixture.assertKeptEveryRecord();
        Set<String> sent = fixture.records("event").stream()
                .map(record -> record.substring(record.indexOf('=') + 1))
                .collect(Collectors.toSet());
        assertThat(fixture.history("event"))
                .allMatch(line -> TestMessages.originalsOf(line).stream().anyMatch(sent::contains));
        fixture.assertServesItsHistory();
        RedisContents streamed = RedisContents.by(fixture.redis);
        Map<String, String> rows = fixture.rows("event");

        fixture.redis.client().flushAll();
        fixture.useHBase();
        fixture.run("rebuild").succeeded();
        fixture.assertServesItsHistory();
        RedisContents rebuilt = RedisContents.by(fixture.redis);
        assertThat(rebuilt.sets()).isEqualTo(streamed.sets());
        assertThat(rebuilt.profiles()).isEqualTo(streamed.profiles());
        assertThat(fixture.rows("event")).isEqualTo(rows);

        // A snapshot depends on when it was published. At the same clock, the stream and rebuild write the same bytes.
        fixture.redis.client().flushAll();
        fixture.sandbox.run("stream --until-caught-up").succeeded();
        assertThat(withoutRevisions(RedisContents.by(fixture.redis))).isEqualTo(withoutRevisions(rebuilt));
    }

    /** The shop's log has no deletes, so its busiest items' counts can only rise. */
    private boolean checkNoCountFalls(Map<String, Long> highestCounts) {
        for (String item : List.of("item:{1004856}", "item:{1004767}", "item:{1005115}")) {
            long count = fixture.eventCount(item);
            assertThat(count).as(item).isGreaterThanOrEqualTo(highestCounts.getOrDefault(item, 0L));
            highestCounts.put(item, count);
        }
        return true;
    }

    private static Map<String, String> withoutRevisions(RedisContents served) {
        Map<String, String> strings = new TreeMap<>(served.strings());
        strings.replaceAll((key, json) -> json.replaceFirst("^\\{\"revision\":[0-9]+,", "{"));
        return strings;
    }
}
