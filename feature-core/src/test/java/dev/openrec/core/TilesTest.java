package dev.openrec.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.feature.ActionFilter;
import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.CatalogStamp;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.feature.EventProjection;
import dev.openrec.core.feature.Feature;
import dev.openrec.core.feature.Formula;
import dev.openrec.core.fold.BatchSnapshotAggregator;
import dev.openrec.core.message.CustomEventFields;
import dev.openrec.core.message.Event;
import dev.openrec.core.snapshot.ParsedRedisSnapshot;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.core.snapshot.SnapshotDifference;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.core.state.AddOrRetract;
import dev.openrec.core.state.EntityFeatureState;
import dev.openrec.testkit.RankEngineRefreshSimulator;
import dev.openrec.testkit.TestJson;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TilesTest {
    private static final long NOW = 1_790_000_000;
    private static final long DAY = 86_400;
    private static final EntityRef USER = new EntityRef(EntityKind.USER, "u");
    private static final List<String> ACTIONS = List.of("expose", "expose", "click", "click", "collect", "buy", "stay");

    /**
     * A catalog with custom windows: two that rank-engine recomputes, and one that is longer than the buckets' 30 days.
     */
    private static final Catalog CATALOG =
            withWindows(Map.of("event_count_3d", 3 * DAY, "event_count_95m", 5700L, "long", 41 * DAY + 7));

    @Test
    void rankEngineGetsTheSameFromTilesAtAnySecondUntilTheyExpireAndIsOffByAtMostOneTileAfter() {
        Set<Long> lives = new TreeSet<>();
        for (int seed = 0; seed < 48; seed++) {
            Random random = new Random(seed * 0x9E3779B97F4A7C15L);
            List<Event> events = events(random, seed % 8 == 0 ? 31 * DAY : 0);
            long clock = NOW + random.nextInt(3000);
            AsOfTime asOf = seed % 3 == 0 ? new AsOfTime.Fixed(clock) : new AsOfTime.Now(clock);
            JsonNode tiled = json(folded(events, asOf, new TilingPolicy.Budget(100 + random.nextInt(1400))));
            JsonNode plain = json(folded(events, asOf, TilingPolicy.NEVER));
            long until = tiled.path("exactUntil").asLong();
            lives.add(until - tiled.path("asOfTime").asLong());

            assertThat(tiled.path("features")).as("seed %d", seed).isEqualTo(plain.path("features"));
            RankEngineRefreshSimulator fromTiles = new RankEngineRefreshSimulator(tiled);
            RankEngineRefreshSimulator fromSeconds = new RankEngineRefreshSimulator(plain);
            for (long now : secondsWorthTrying(random, events, clock - 60, until)) {
                fromTiles.assertSameAs(fromSeconds, now, "seed " + seed);
            }
            long largestTile = 0;
            for (JsonNode count : tiled.path("recentEventTimeCounts")) {
                largestTile = Math.max(largestTile, count.asLong());
            }
            for (int i = 0; i < 20; i++) {
                long later = until + 1 + random.nextLong(5000L * i * i + 1);
                Map<String, Double> right = fromSeconds.at(later);
                for (Map.Entry<String, Double> found : fromTiles.at(later).entrySet()) {
                    if (found.getKey().contains("count")) {
                        assertThat(found.getValue())
                                .as("seed %d", seed)
                                .isCloseTo(right.get(found.getKey()), within((double) largestTile));
                    }
                }
            }
        }
        assertThat(lives).hasSizeGreaterThan(4).allMatch(seconds -> seconds >= 600);
    }

    @Test
    void bothEnginesGiveTheSameBytesWhateverWasAddedAndTakenBack() {
        for (int seed = 0; seed < 24; seed++) {
            Random random = new Random(seed * 0x9E3779B97F4A7C15L);
            AsOfTime asOf = new AsOfTime.Now(NOW + random.nextInt(3000));
            List<Event> kept = events(random, seed % 8 == 0 ? 31 * DAY : 0);
            List<Event> passing = events(random, 0);
            CountingCellStore cells = new CountingCellStore();
            EntityFeatureState state = EntityFeatureState.open(CATALOG, USER, cells);
            Stream.concat(kept.stream(), passing.stream()).forEach(event -> state.apply(event, AddOrRetract.ADD));
            passing.forEach(event -> state.apply(event, AddOrRetract.RETRACT));

            for (TilingPolicy tiling : List.of(
                    new TilingPolicy.Budget(1 + random.nextInt(1500)),
                    TilingPolicy.NEVER,
                    new TilingPolicy.Coarsest(NOW + 9000))) {
                assertThat(new String(state.snapshot(asOf, tiling).json(), UTF_8))
                        .as("seed %d, %s", seed, tiling)
                        .isEqualTo(new String(folded(kept, asOf, tiling).json(), UTF_8));
            }
            kept.forEach(event -> state.apply(event, AddOrRetract.RETRACT));
            assertThat(cells.values).as("seed %d", seed).isEmpty();
        }
    }

    @Test
    void tilesBeginOneSecondPastTheBudget() {
        List<Event> events = LongStream.range(0, 4097)
                .mapToObj(i -> event("click", NOW - 5 * DAY - i, 1))
                .toList();
        AsOfTime asOf = new AsOfTime.Now(NOW);

        JsonNode atBudget = json(folded(events.subList(0, 4096), asOf, TilingPolicy.DEFAULT));
        JsonNode past = json(folded(events, asOf, TilingPolicy.DEFAULT));

        assertThat(atBudget.has("exactUntil")).isFalse();
        assertThat(atBudget.path("recentEventStats")).hasSize(4096);
        assertThat(past.has("exactUntil")).isTrue();
        assertThat(past.path("recentEventStats").size()).isLessThanOrEqualTo(4096);
        assertThat(json(folded(events, asOf, TilingPolicy.NEVER)).path("recentEventStats"))
                .hasSize(4097);
    }

    @Test
    void anEntityThatIsActiveEverySecondFitsTheBudgetAndIsReadInAFewThousandCells() {
        CountingCellStore cells = new CountingCellStore();
        EntityFeatureState state =
                EntityFeatureState.open(BuiltInFeatures.CATALOG, new EntityRef(EntityKind.ITEM, "i"), cells);
        for (long age = 0; age < 31 * DAY; age++) {
            long past = age % DAY;
            // Add an event in every second that a window edge can reach, and enough others to split every hour's
            // period.
            if (past < 3700 || past > DAY - 3700 || age % 20 == 0) {
                state.apply(event("click", NOW - age, 1), AddOrRetract.ADD);
            }
        }

        cells.accesses = 0;
        JsonNode snapshot = json(state.snapshot(new AsOfTime.Now(NOW), TilingPolicy.DEFAULT));

        assertThat(snapshot.path("recentEventStats").size()).isBetween(3000, 4096);
        assertThat(snapshot.path("recentEventTimeCounts").size()).isLessThanOrEqualTo(4096);
        assertThat(cells.accesses).isLessThan(2000);
    }

    @Test
    void verifyTakesAnyTilesWhoseSumsAreRightAndNoOthers() {
        for (int seed = 0; seed < 12; seed++) {
            Random random = new Random(seed * 0x9E3779B97F4A7C15L);
            List<Event> events = events(random, 0);
            ObjectNode right = (ObjectNode)
                    json(folded(events, new AsOfTime.Now(NOW), new TilingPolicy.Budget(100 + random.nextInt(900))));
            right.put("revision", 1);
            long asOf = right.path("asOfTime").asLong();
            assertThat(differences(right, events)).as("seed %d", seed).isEmpty();

            ObjectNode promisesMore =
                    right.deepCopy().put("exactUntil", right.path("exactUntil").asLong() + 20 * DAY);
            ObjectNode sumIsOff = right.deepCopy();
            ObjectNode some =
                    (ObjectNode) sumIsOff.path("recentEventStats").iterator().next();
            some.put("value_sum", some.path("value_sum").asDouble() + 0.001);
            ObjectNode inWrongWindow = right.deepCopy();
            ObjectNode counts = (ObjectNode) inWrongWindow.path("recentEventTimeCounts");
            counts.set(
                    "" + (asOf - 29 * DAY - 1),
                    counts.remove(counts.fieldNames().next()));
            ObjectNode notASecond = right.deepCopy();
            notASecond.withObjectProperty("recentEventStats").putObject("x");

            for (ObjectNode wrong : List.of(promisesMore, sumIsOff, inWrongWindow, notASecond)) {
                assertThat(differences(wrong, events))
                        .as("seed %d", seed)
                        .singleElement()
                        .asString()
                        .startsWith("recentEvent");
            }
        }
    }

    private static List<SnapshotDifference> differences(JsonNode stored, List<Event> events) {
        ParsedRedisSnapshot parsed =
                ParsedRedisSnapshot.parse(stored.toString().getBytes(UTF_8)).orElseThrow();
        return parsed.differencesFrom(folded(events, new AsOfTime.Fixed(parsed.asOfTime()), parsed.tiling()));
    }

    /** Returns both ends of the range, and a sample of the seconds at which an event enters or leaves a window. */
    private static Set<Long> secondsWorthTrying(Random random, List<Event> events, long first, long last) {
        List<Long> seconds = new ArrayList<>();
        for (Event event : events) {
            for (long window : List.of(0L, 300L, 3600L, 5700L, DAY, 3 * DAY, 7 * DAY, 30 * DAY)) {
                LongStream.of(-1, 0, 1)
                        .map(offset -> event.time() + window + offset)
                        .filter(now -> first <= now && now <= last)
                        .forEach(seconds::add);
            }
        }
        Collections.shuffle(seconds, random);
        Set<Long> some = new TreeSet<>(seconds.subList(0, Math.min(300, seconds.size())));
        some.addAll(List.of(first, first + 1, last - 1, last));
        return some;
    }

    /** Returns events spread over six weeks, with bursts at the starts of the windows, and some in the future. */
    private static List<Event> events(Random random, long idle) {
        List<Event> events = new ArrayList<>();
        long burst = 1L << (8 + random.nextInt(11));
        for (int i = 0; i < 4000; i++) {
            long edge = List.of(0L, 3600L, DAY, 3 * DAY, 7 * DAY, 30 * DAY).get(random.nextInt(6));
            long age =
                    i % 5 < 3 ? random.nextLong(42 * DAY) : Math.max(-2000, edge + burst / 4 - random.nextLong(burst));
            events.add(event(ACTIONS.get(random.nextInt(ACTIONS.size())), NOW - idle - age, random.nextInt(100_000)));
        }
        return events;
    }

    private static Event event(String action, long time, int amount) {
        BigDecimal price = amount % 4 == 0 ? null : BigDecimal.valueOf(amount, 2);
        return new Event(
                "u",
                "i" + amount % 9,
                null,
                "s",
                action,
                time,
                BigDecimal.valueOf(amount, 3),
                price,
                "c" + amount % 700,
                null,
                List.of(),
                CustomEventFields.NONE);
    }

    private static Snapshot folded(List<Event> events, AsOfTime asOf, TilingPolicy tiling) {
        BatchSnapshotAggregator fold = SimpleEngines.aggregator(CATALOG, USER, asOf, tiling);
        events.stream().sorted(Comparator.comparingLong(Event::time).reversed()).forEach(fold::add);
        return fold.finish();
    }

    private static JsonNode json(Snapshot snapshot) {
        return TestJson.parse(new String(snapshot.json(), UTF_8));
    }

    private static Catalog withWindows(Map<String, Long> counts) {
        List<Feature> features = new ArrayList<>(
                BuiltInFeatures.CATALOG.featuresOf(EntityKind.USER).all());
        new TreeMap<>(counts)
                .forEach((name, seconds) -> features.add(new Feature.Numeric(
                        name,
                        new Formula.Aggregate(Formula.Operator.COUNT, ActionFilter.ALL, Duration.ofSeconds(seconds)))));
        return Catalog.of(new CatalogStamp(19, "more"), Map.of(EntityKind.USER, features), EventProjection.NONE);
    }
}
