package dev.openrec.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.openrec.core.catalog.CatalogCompiler;
import dev.openrec.core.catalog.ParsedCatalogFile;
import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.testkit.CustomFeatureFixtures;
import dev.openrec.testkit.CustomFeatureRecount;
import dev.openrec.testkit.EveryOperatorFixture;
import dev.openrec.testkit.FeatureRecount;
import dev.openrec.testkit.RedisServer;
import dev.openrec.testkit.SnapshotAssertions;
import dev.openrec.testkit.TestJson;
import dev.openrec.testkit.TestMessages;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SortedSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Moves a clock across the edges of every window, and compares what the client reads with the slow recount. */
class CurrentValuesPropertyIT {
    private static final long START = 1_790_000_000;
    private static final long DAY = 86_400;
    private static final long A_YEAR_LATER = START + 365 * DAY;
    private static final ObjectMapper JSON = new ObjectMapper();

    private RedisServer redis;

    @BeforeEach
    void emptyRedis() throws Exception {
        redis = RedisServer.empty();
    }

    @ParameterizedTest
    @CsvSource({"1,30,4096", "2,30,4096", "3,30,4096", "4,400,4096", "5,400,20", "6,1500,800"})
    void withAStreamEveryFeatureOfTheCatalogIsCurrent(long seed, int events, int maxBuckets) throws Exception {
        Catalog catalog = new CatalogCompiler(ParsedCatalogFile.parse(
                        CustomFeatureFixtures.asVersion(19).bytes()))
                .catalog();
        List<String> messages = history(seed, events);
        SimulatedPublisher publisher =
                new SimulatedPublisher(catalog, new TilingPolicy.Budget(maxBuckets), redis.client(), messages, START);
        assertThat(redis.client().get("feature:item:{i}").contains("exactUntil"))
                .isEqualTo(maxBuckets < events);
        FeatureRecount recount = FeatureRecount.withAddedFeatures(messages);
        try (FeatureClient client = clientOf(publisher)) {
            for (long time :
                    timesToRead(publisher, catalog.featuresOf(EntityKind.USER).windows(), seed, 12_000 / events)) {
                publisher.renewUpTo(time);
                FeatureResponse response = client.read(publisher.requestForEverything());
                Map<String, JsonNode> expected = recount.atClock(time);
                for (EntityRef entity : publisher.entities()) {
                    String context = "seed " + seed + ", " + entity + " at " + time;
                    EntityFeatures read = response.entity(entity.kind().name(), entity.id());
                    JsonNode right = expected.get(entity.kind() + ":" + entity.id());
                    assertThat(notCurrentIn(read)).as(context).isEmpty();
                    SnapshotAssertions.assertFeatures(read.toMap(), right, context);
                    if (maxBuckets > events) {
                        // rank-engine does not refresh this feature, and reads it from the snapshot.
                        assertThat(TestJson.parse(redis.client().get(RedisKeys.snapshot(entity)))
                                        .at("/features/event_click_count_3d")
                                        .asDouble())
                                .as(context)
                                .isEqualTo(right.at("/features/event_click_count_3d")
                                        .asDouble());
                    }
                }
            }
        }
        // Tiles that last for ever need a bucket for each active hour of 30 days.
        assertThat(publisher.hasRenewalsLeft()).isEqualTo(maxBuckets < 720);
    }

    @ParameterizedTest
    @CsvSource({"1,30,4096", "2,400,4096", "3,400,20"})
    void withoutAStreamAValueIsCurrentOrSaysWhenItWas(long seed, int events, int maxBuckets) throws Exception {
        List<String> messages = history(seed, events);
        SimulatedPublisher publisher = new SimulatedPublisher(
                BuiltInFeatures.CATALOG, new TilingPolicy.Budget(maxBuckets), redis.client(), messages, START);
        FeatureRecount recount = new FeatureRecount(messages);
        Set<String> everNotCurrent = new HashSet<>();
        try (FeatureClient client = clientOf(publisher)) {
            for (long time : timesToRead(
                    publisher,
                    BuiltInFeatures.CATALOG.featuresOf(EntityKind.USER).windows(),
                    seed,
                    60)) {
                publisher.skipTo(time);
                EntityFeatures item =
                        client.read(FeatureRequest.of("item", List.of("i"))).entity("item", "i");
                Map<Long, Map<String, Object>> expected = new HashMap<>();
                for (String name : item.featureNames()) {
                    long asOf = item.asOf(name).orElseThrow().getEpochSecond();
                    Object right = expected.computeIfAbsent(
                                    asOf,
                                    at -> SnapshotAssertions.featuresOf(
                                            recount.atClock(at).get("item:i")))
                            .get(name);
                    assertThat((Double) item.value(name))
                            .as("seed %d, %s at %d", seed, name, time)
                            .isCloseTo((Double) right, within(1e-9));
                    assertThat(item.status(name) == FeatureStatus.CURRENT).isEqualTo(asOf >= time);
                }
                everNotCurrent.addAll(notCurrentIn(item));
                assertThat(time < A_YEAR_LATER || notCurrentIn(item).isEmpty()).isTrue();
            }
        }
        // The seconds of a snapshot without tiles give every built-in window at any time.
        assertThat(everNotCurrent.isEmpty()).isEqualTo(maxBuckets > events);
    }

    @ParameterizedTest
    @CsvSource({"1,user", "2,item", "3,brand", "4,brand_user"})
    void withAStreamEveryCustomFeatureIsCurrent(long seed, String kind) throws Exception {
        JsonNode definitions = EveryOperatorFixture.definitions(kind);
        List<String> messages = EveryOperatorFixture.messages(seed, 40, START);
        SimulatedPublisher publisher = new SimulatedPublisher(
                SimulatedPublisher.withCustomFeatures(BuiltInFeatures.CATALOG, definitions),
                TilingPolicy.DEFAULT,
                redis.client(),
                messages,
                START);
        CustomFeatureRecount recount = CustomFeatureRecount.of(definitions, messages);
        List<String> ids = List.copyOf(recount.idsOf(kind));
        try (FeatureClient client = clientOf(publisher)) {
            for (long time : timesToRead(
                    publisher, List.of(Duration.ofHours(1), Duration.ofDays(2), Duration.ofDays(3)), seed, 200)) {
                publisher.renewUpTo(time);
                for (EntityFeatures entity :
                        client.read(FeatureRequest.of(kind, ids)).entities(kind)) {
                    assertThat(notCurrentIn(entity))
                            .as("seed %d at %d", seed, time)
                            .isEmpty();
                    Map<String, Object> custom = entity.toMap();
                    custom.keySet().removeIf(name -> name.startsWith("event_") || name.startsWith("preferred_"));
                    recount.assertFeatures(
                            JSON.valueToTree(custom), kind, entity.id(), time, "seed " + seed + " at " + time);
                }
            }
        }
        assertThat(publisher.snapshotsBuilt())
                .isGreaterThan(publisher.entities().size());
        assertThat(publisher.hasRenewalsLeft()).isFalse();
    }

    private FeatureClient clientOf(SimulatedPublisher publisher) {
        return FeatureClient.builder(redis.url())
                .clock(publisher)
                .timeout(Duration.ofMinutes(1))
                .build();
    }

    private static List<String> notCurrentIn(EntityFeatures entity) {
        return entity.featureNames().stream()
                .filter(name -> entity.status(name) != FeatureStatus.CURRENT)
                .toList();
    }

    /** Returns all the edges, or a random choice of about this many, and then a time when the entities have long been idle. */
    private static List<Long> timesToRead(SimulatedPublisher publisher, List<Duration> windows, long seed, int count) {
        SortedSet<Long> edges = publisher.edgesOf(windows);
        Random random = new Random(seed);
        return Stream.concat(
                        edges.stream().filter(edge -> random.nextInt(edges.size()) < Math.max(count, 40)),
                        Stream.of(A_YEAR_LATER))
                .toList();
    }

    /** The events are those of one item. Many are in bursts that are about to leave a window, and a few are in the future. */
    private static List<String> history(long seed, int events) {
        Random random = new Random(seed);
        long[] bursts = {0, 300, 3600, DAY, 7 * DAY, 30 * DAY, 45 * DAY};
        List<String> types = List.of("expose", "expose", "click", "click", "stay", "collect", "buy", "share");
        List<String> messages = new ArrayList<>();
        for (int id = 0; id < events; id++) {
            long age = random.nextInt(3) > 0
                    ? bursts[random.nextInt(bursts.length)] + 5 - random.nextInt(600)
                    : random.nextLong(50 * DAY);
            String data =
                    "{'eventId':'e%d','userId':'u%d','itemId':'i','sessionId':'s','scene':'home','type':'%s','value':'%d.%d','time':'%d','price':%d.99,'category':'c%d'}"
                            .formatted(
                                    id,
                                    random.nextInt(2),
                                    types.get(random.nextInt(types.size())),
                                    random.nextInt(9),
                                    random.nextInt(100),
                                    START - age,
                                    random.nextInt(50),
                                    random.nextInt(3));
            messages.add(TestMessages.insert("event", 1, data));
            if (random.nextInt(10) == 0) {
                messages.add(TestMessages.delete("event", 2, data));
            }
        }
        return messages;
    }
}
