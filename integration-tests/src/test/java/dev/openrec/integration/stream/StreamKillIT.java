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

/** Real logs through Kafka, with the stream killed again and again. */
class StreamKillIT extends StreamTestBase {
    private static final int KILLS = 10;
    /** The awkward cases have a few events this far after all others, which are the ones to end at now. */
    private static final long FUTURE_SECONDS = 40 * 86_400;

    @Test
    void redisEndsAsRebuildAndTheRecountMakeIt() throws Exception {
        Path shop = rig.importShopLog();
        Path awkward = SharedTestData.file("cases/awkward.events.jsonl");
        rig.useHBase();
        Random random = new Random(7);
        CommandProcess shopTraffic = rig.command("replay", shop, "--shift-to-now", "--rate", 400, "--json");
        Map<String, Long> counted = new HashMap<>();

        for (int kill = 0; kill < KILLS; kill++) {
            CommandProcess stream = rig.start();
            rig.sendRandom(kill);
            if (kill == 2) {
                rig.sandbox.clock = Instant.now().getEpochSecond() + FUTURE_SECONDS;
                rig.sandbox.run("replay --shift-to-now", awkward).succeeded();
            }
            String receipt = rig.redis.client().get("openrec:stream");
            stream.await(() -> !Objects.equals(rig.redis.client().get("openrec:stream"), receipt));
            long killAt = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(random.nextInt(4000));
            stream.await(() -> checkNoCountFalls(counted) && System.nanoTime() > killAt);
            assertThat(stream.kill().err()).doesNotContain("Waiting up to");
            for (Path file : rig.sandbox.files("hive")) {
                assertThat(Files.readString(file)).endsWith("\n");
            }
        }
        assertThat(shopTraffic
                        .finish()
                        .json()
                        .at("/lines/" + rig.prefix + "event")
                        .asInt())
                .isEqualTo(17_434);
        rig.catchUp().succeeded();

        checkNoCountFalls(counted);
        assertThat(counted.values()).anyMatch(count -> count > 0);
        assertThat(rig.history("event").stream()
                        .filter(Pattern.compile("\"eventId\":\"[0-9a-f]{32}-").asPredicate())
                        .distinct()
                        .count())
                .isEqualTo(17_434);
        rig.assertKeptEveryEvent();
        Set<String> sent = rig.records("event").stream()
                .map(record -> record.substring(record.indexOf('=') + 1))
                .collect(Collectors.toSet());
        assertThat(rig.history("event"))
                .allMatch(line -> TestMessages.originalsOf(line).stream().anyMatch(sent::contains));
        rig.assertServesItsHistory();
        RedisContents streamed = RedisContents.by(rig.redis);
        Map<String, String> rows = rig.rows("event");

        rig.redis.client().flushAll();
        rig.useHBase();
        rig.run("rebuild").succeeded();
        rig.assertServesItsHistory();
        RedisContents rebuilt = RedisContents.by(rig.redis);
        assertThat(rebuilt.sets()).isEqualTo(streamed.sets());
        assertThat(rebuilt.profiles()).isEqualTo(streamed.profiles());
        assertThat(rig.rows("event")).isEqualTo(rows);

        // Snapshots are of the moment that they were published. For the same moment, every byte is the same.
        rig.redis.client().flushAll();
        rig.sandbox.run("stream --until-caught-up").succeeded();
        assertThat(withoutRevisions(RedisContents.by(rig.redis))).isEqualTo(withoutRevisions(rebuilt));
    }

    /** The shop's log has no deletes, so its busiest items' counts can only rise. */
    private boolean checkNoCountFalls(Map<String, Long> counted) {
        for (String item : List.of("item:{1004856}", "item:{1004767}", "item:{1005115}")) {
            long count = rig.eventCount(item);
            assertThat(count).as(item).isGreaterThanOrEqualTo(counted.getOrDefault(item, 0L));
            counted.put(item, count);
        }
        return true;
    }

    private static Map<String, String> withoutRevisions(RedisContents served) {
        Map<String, String> strings = new TreeMap<>(served.strings());
        strings.replaceAll((key, json) -> json.replaceFirst("^\\{\"revision\":[0-9]+,", "{"));
        return strings;
    }
}
