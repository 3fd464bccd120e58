package dev.openrec.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.feature.Feature;
import dev.openrec.core.feature.FeatureValueCodec;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.snapshot.FeatureValueJson;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.core.state.AddOrRetract;
import dev.openrec.core.state.EntityFeatureState;
import dev.openrec.core.state.EventChangelogEntry;
import dev.openrec.core.state.MutationEffect;
import dev.openrec.core.state.PointInTimeFeatureSweep;
import dev.openrec.core.store.EntityStateUpdater;
import dev.openrec.core.store.EventDelta;
import dev.openrec.core.store.StateStore;
import dev.openrec.core.store.StoredEntityCells;
import dev.openrec.testkit.CustomFeatureRecount;
import dev.openrec.testkit.EveryOperatorFixture;
import dev.openrec.testkit.TestJson;
import dev.openrec.testkit.TestMessages;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds every operator to the slow recount: in the fold, in the stored state, and in the sweep. */
class OperatorPropertiesTest {
    private static final long END = 1_790_000_000L;
    private static final String[] KINDS = {"user", "brand", "brand_user"};
    private static final JsonNode DEFINITIONS = EveryOperatorFixture.definitions(KINDS);
    private static final Catalog CATALOG = SimpleEngines.withCustomFeatures(DEFINITIONS);

    /** The times lie before some events, at the last ones, and after some or all windows have emptied. */
    private static final List<Long> AS_OF_TIMES = List.of(END - 100_000, END, END + 1, END + 100_000, END + 10_000_000);

    static LongStream seeds() {
        return LongStream.range(0, 5);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void theFoldAndTheStateGiveTheRecountAndTheSameBytesInAnyOrder(long seed) {
        assertFoldAndStateGiveTheRecount(DEFINITIONS, CATALOG, seed, KINDS);
    }

    /** Only the events that pass one of these filters are stored with their identity. */
    @ParameterizedTest
    @MethodSource("seeds")
    void listsThatAllHaveFiltersGiveTheRecount(long seed) {
        JsonNode definitions = TestJson.parse(TestJson.quoted("""
                {'features':[
                  {'name':'a','entity':'user','op':'last','of':'item','k':5,'where':{'type':'buy'}},
                  {'name':'b','entity':'user','op':'first','of':'item','k':3,'window':'3d','where':{'ext.brand':'a'}},
                  {'name':'c','entity':'user','op':'distinct_count','of':'item','window':'3d'}]}"""));

        assertFoldAndStateGiveTheRecount(definitions, SimpleEngines.withCustomFeatures(definitions), seed, "user");
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void theSweepGivesTheRecountOfWhatWasKnownAtEachTime(long seed) {
        List<String> lines = EveryOperatorFixture.messages(seed, 150, END);
        CustomFeatureRecount recount = CustomFeatureRecount.of(DEFINITIONS, lines);
        Map<String, EventChangelogEntry.Generator> generators = new HashMap<>();
        List<EventChangelogEntry> changelog = SimpleEngines.mutations(CATALOG, lines).stream()
                .sorted(Comparator.comparingLong(mutation -> mutation.version().knownAtMillis()))
                .flatMap(mutation -> generators
                        .computeIfAbsent(mutation.identity(), id -> new EventChangelogEntry.Generator())
                        .apply(mutation)
                        .stream())
                .sorted(Comparator.comparingLong(EventChangelogEntry::fromMillis)
                        .thenComparing(EventChangelogEntry::isRetraction))
                .toList();

        for (EntityRef entity :
                List.of(new EntityRef(EntityKind.USER, "u1"), new EntityRef(new EntityKind("brand"), "a"))) {
            PointInTimeFeatureSweep sweep = new PointInTimeFeatureSweep(CATALOG, entity);
            Deque<EventChangelogEntry> changes = changelog.stream()
                    .filter(change -> EntityRef.namedBy(change.event()).contains(entity))
                    .collect(Collectors.toCollection(ArrayDeque::new));
            for (long time : List.of(
                    END - 400_000,
                    END - 259_200,
                    END - 90_000,
                    END - 3600,
                    END - 1,
                    END,
                    END + 1,
                    END + 3600,
                    END + 300_000)) {
                while (!changes.isEmpty() && changes.peek().fromMillis() <= time * 1000) {
                    sweep.moveTo(changes.peek().fromMillis() / 1000);
                    sweep.apply(changes.peek().event(), changes.remove().delta());
                }
                sweep.moveTo(time);
                recount.asKnownAt(time)
                        .assertFeatures(
                                customValues(sweep, entity.kind()),
                                entity.kind().name(),
                                entity.id(),
                                time,
                                "seed " + seed + " at " + time);
            }
        }
    }

    @Test
    void retractingEveryEventLeavesNoState() {
        List<Event> events = SimpleEngines.mutations(CATALOG, EveryOperatorFixture.messages(1, 300, END)).stream()
                .map(Mutation.OfEvent::event)
                .toList();
        CountingCellStore cells = new CountingCellStore();
        EntityFeatureState state = EntityFeatureState.open(CATALOG, new EntityRef(new EntityKind("brand"), "a"), cells);

        events.forEach(event -> state.apply(event, AddOrRetract.ADD));
        state.save();
        assertThat(cells.values).hasSizeGreaterThan(20);
        events.forEach(event -> state.apply(event, AddOrRetract.RETRACT));
        state.save();

        assertThat(cells.values).isEmpty();
    }

    @Test
    void anEventAfterALongPauseLeavesMostOfTheWindowToLaterEventsAndValuesStayExact() {
        Catalog catalog = SimpleEngines.withCustomFeatures(TestJson.parse(TestJson.quoted(
                "{'features':[{'name':'users','entity':'item','op':'distinct_count','of':'user','window':'1d'}]}")));
        EntityRef item = new EntityRef(EntityKind.ITEM, "i");
        CountingCellStore cells = new CountingCellStore();
        List<String> burst = IntStream.range(0, 50_000)
                .mapToObj(n -> TestMessages.event("e" + n, "u" + n, "i", "click", END))
                .toList();
        EntityFeatureState first = EntityFeatureState.open(catalog, item, cells);
        SimpleEngines.mutations(catalog, burst).forEach(mutation -> first.apply(mutation.event(), AddOrRetract.ADD));
        first.save();
        cells.accesses = 0;

        EntityFeatureState later = EntityFeatureState.open(catalog, item, cells);
        later.apply(
                SimpleEngines.mutations(catalog, List.of(TestMessages.event("late", "u7", "i", "click", END + 90_000)))
                        .get(0)
                        .event(),
                AddOrRetract.ADD);
        later.save();

        assertThat(cells.accesses).isLessThan(150);
        assertThat(new String(
                        EntityFeatureState.open(catalog, item, cells)
                                .snapshot(new AsOfTime.Fixed(END + 90_000), TilingPolicy.DEFAULT)
                                .json(),
                        UTF_8))
                .contains("\"customFeatures\":{\"users\":1.0}");
    }

    private static void assertFoldAndStateGiveTheRecount(
            JsonNode definitions, Catalog catalog, long seed, String... kinds) {
        List<String> lines = EveryOperatorFixture.messages(seed, 10 + 30 * (int) seed, END);
        CustomFeatureRecount recount = CustomFeatureRecount.of(definitions, lines);
        List<String> reordered = new ArrayList<>(lines);
        Collections.reverse(reordered);

        for (long time : AS_OF_TIMES) {
            AsOfTime asOf = new AsOfTime.Fixed(time);
            List<String> folded = SimpleEngines.folded(catalog, lines, asOf);

            assertThat(throughStoredState(catalog, lines, asOf, new Random(seed)))
                    .as("seed %d as of %d", seed, time)
                    .isEqualTo(folded);
            assertThat(SimpleEngines.streamed(catalog, reordered, asOf))
                    .as("seed %d as of %d", seed, time)
                    .isEqualTo(folded);
            recount.assertSnapshots(folded.stream().map(TestJson::parse).toList(), kinds);
        }
    }

    /** Applies the messages as an engine does: through the codecs, and a few changes to each update. */
    private static List<String> throughStoredState(Catalog catalog, List<String> lines, AsOfTime asOf, Random random) {
        MapStateStore store = new MapStateStore();
        Map<String, Mutation.OfEvent> ledger = new HashMap<>();
        Map<EntityRef, EntityStateUpdater> open = new HashMap<>();
        Set<EntityRef> entities = new HashSet<>();
        BiConsumer<Event, EventDelta> apply = (event, delta) -> {
            if (event != null && asOf.counts(event.time())) {
                Event stored = MutationCodec.readEvent(new ByteReader(
                        MutationCodec.write(new ByteWriter(), event).toBytes()));
                EntityRef.namedBy(stored)
                        .forEach(entity -> open.computeIfAbsent(
                                        entity, absent -> EntityStateUpdater.standalone(store, catalog, entity))
                                .apply(stored, delta));
            }
        };
        for (Mutation.OfEvent mutation : SimpleEngines.mutations(catalog, lines)) {
            entities.addAll(EntityRef.namedBy(mutation.event()));
            MutationEffect effect = MutationEffect.of(ledger.get(mutation.identity()), mutation);
            ledger.put(mutation.identity(), effect.winner());
            // A generation may add an event's new version before it retracts the old one.
            apply.accept(effect.added(), EventDelta.ADD);
            apply.accept(effect.retracted(), EventDelta.RETRACT);
            if (random.nextInt(4) == 0) {
                open.values().forEach(update -> update.finish(0));
                open.clear();
            }
        }
        open.values().forEach(update -> update.finish(0));
        return SimpleEngines.json(entities.stream()
                .map(entity -> EntityFeatureState.open(catalog, entity, new StoredEntityCells(store, entity))
                        .snapshot(asOf, TilingPolicy.DEFAULT)));
    }

    private static JsonNode customValues(PointInTimeFeatureSweep sweep, EntityKind kind) {
        List<Object> values = FeatureValueCodec.read(new ByteReader(
                FeatureValueCodec.write(new ByteWriter(), sweep.values()).toBytes()));
        List<Feature> features = CATALOG.featuresOf(kind).all();
        Map<String, Object> custom = new LinkedHashMap<>();
        IntStream.range(0, features.size())
                .filter(index -> features.get(index) instanceof Feature.Custom)
                .forEach(index -> custom.put(features.get(index).name(), values.get(index)));
        return TestJson.parse(FeatureValueJson.of(custom));
    }

    private static final class MapStateStore implements StateStore {
        private final Map<byte[], byte[]> records = new TreeMap<>(Arrays::compareUnsigned);

        @Override
        public byte[] get(byte[] key) {
            return records.get(key);
        }

        @Override
        public void put(byte[] key, byte[] value) {
            records.put(key, value);
        }

        @Override
        public void remove(byte[] key) {
            records.remove(key);
        }
    }
}
