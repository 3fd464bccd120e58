package dev.openrec.integration.rebuild;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.integration.support.CommandResult;
import dev.openrec.integration.support.RedisTestBase;
import dev.openrec.integration.support.StreamTestBase;
import dev.openrec.testkit.FeatureRecount;
import dev.openrec.testkit.RankEngineRefreshSimulator;
import dev.openrec.testkit.TestJson;
import dev.openrec.testkit.TestMessages;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class TilesIT extends StreamTestBase {
    private static final String KEY = "feature:item:{i}";

    @Test
    void tilesFromAnyJobGiveRankEngineTheSameValuesAndVerifyComparesTheirSums() throws Exception {
        List<String> events = IntStream.range(0, 5000)
                .mapToObj(i -> TestMessages.event(
                        "e" + i, "u" + i % 7, "i", i % 3 == 0 ? "click" : "expose", fixture.now - 1 - i * 500L))
                .toList();
        fixture.send("event", events.toArray(String[]::new));
        RankEngineRefreshSimulator expected = new RankEngineRefreshSimulator(
                new FeatureRecount(events).atClock(fixture.now).get("item:i"));

        fixture.run("stream --until-caught-up").succeeded();
        assertTiledAndExact(4096, expected);
        assertThat(stored().path("features").path("event_count").asInt()).isEqualTo(5000);
        assertThat(fixture.run("show item i").succeeded().out()).contains("5,000 events", "tiles are exact until");

        fixture.run("stream --until-caught-up --set snapshot.max-buckets=0").succeeded();
        assertThat(stored().has("exactUntil")).isFalse();
        assertThat(stored().path("recentEventStats")).hasSize(5000);

        fixture.run("rebuild --set snapshot.max-buckets=900").succeeded();
        assertTiledAndExact(900, expected);

        RedisTestBase.editSnapshot(
                fixture.redis.client(),
                "item:{i}",
                snapshot -> ((ObjectNode)
                                snapshot.path("recentEventStats").iterator().next())
                        .put("count", 99));
        CommandResult repair = fixture.run("verify --repair").succeeded();
        assertThat(repair.out()).contains("recentEventStats", KEY);
        assertTiledAndExact(4096, expected);
        assertThat(fixture.run("verify --set snapshot.max-buckets=0 --json")
                        .succeeded()
                        .json()
                        .at("/byKind/snapshots/matching")
                        .asInt())
                .isEqualTo(8);
    }

    private void assertTiledAndExact(int maxBuckets, RankEngineRefreshSimulator expected) {
        JsonNode snapshot = stored();
        long until = snapshot.path("exactUntil").asLong();
        assertThat(until).isGreaterThanOrEqualTo(fixture.now + 600);
        assertThat(snapshot.path("recentEventStats").size()).isBetween(1, maxBuckets);
        RankEngineRefreshSimulator found = new RankEngineRefreshSimulator(snapshot);
        LongStream.iterate(until, now -> now >= snapshot.path("asOfTime").asLong(), now -> now - 97)
                .forEach(now -> found.assertSameAs(expected, now, "budget " + maxBuckets));
    }

    private JsonNode stored() {
        return TestJson.parse(fixture.redis.client().get(KEY));
    }
}
