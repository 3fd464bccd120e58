package dev.openrec.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.catalog.CatalogCompiler;
import dev.openrec.core.catalog.ParsedCatalogFile;
import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.feature.FeatureValueCodec;
import dev.openrec.core.message.CustomEventFields;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.core.state.AddOrRetract;
import dev.openrec.core.state.EntityFeatureState;
import dev.openrec.core.state.EventChangelogEntry;
import dev.openrec.core.state.PointInTimeFeatureSweep;
import dev.openrec.testkit.CustomFeatureFixtures;
import dev.openrec.testkit.FeatureRecount;
import dev.openrec.testkit.RandomMessages;
import dev.openrec.testkit.SnapshotAssertions;
import dev.openrec.testkit.TestJson;
import dev.openrec.testkit.TestMessages;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class PointInTimeFeatureSweepTest {
    private static final long NOW = 1_790_000_000;
    private static final EntityRef USER = new EntityRef(EntityKind.USER, "u");

    @Test
    void everyMomentShowsWhatTheRecountOfTheMessagesKnownByThenShows() throws Exception {
        Catalog catalog = new CatalogCompiler(ParsedCatalogFile.parse(
                        CustomFeatureFixtures.asVersion(19).bytes()))
                .catalog();
        for (long seed = 0; seed < 25; seed++) {
            RandomMessages random = new RandomMessages(seed, NOW, "");
            List<String> messages =
                    seed % 5 == 4 ? random.eventsOfManyNames(200) : random.eventsKnownOverTime(20 + 4 * (int) seed);
            List<EventChangelogEntry> changelog = changelog(random.shuffledWithRepeats(messages));
            FeatureRecount recount = FeatureRecount.withAddedFeatures(messages);
            Map<String, PointInTimeFeatureSweep> sweeps = new HashMap<>();
            int next = 0;
            for (long moment : new TreeSet<>(random.momentsAround(messages, 40))) {
                for (; next < changelog.size() && changelog.get(next).fromMillis() / 1000 <= moment; next++) {
                    EventChangelogEntry entry = changelog.get(next);
                    for (EntityRef entity : EntityRef.namedBy(entry.event())) {
                        PointInTimeFeatureSweep sweep = sweepOf(entity, catalog, sweeps);
                        sweep.moveTo(entry.fromMillis() / 1000);
                        sweep.apply(entry.event(), entry.delta());
                    }
                }
                String where = "seed " + seed + " at " + moment;
                recount.seenAt(moment).forEach((key, expected) -> {
                    String[] name = key.split(":", 2);
                    EntityRef entity = new EntityRef(new EntityKind(name[0]), name[1]);
                    PointInTimeFeatureSweep sweep = sweepOf(entity, catalog, sweeps);
                    sweep.moveTo(moment);
                    SnapshotAssertions.assertFeatures(named(catalog, entity, sweep), expected, where + " " + key);
                });
            }
        }
    }

    @Test
    void aBusyEntityHasTheDigitsOfItsSnapshots() {
        Catalog catalog = BuiltInFeatures.CATALOG;
        for (long seed = 0; seed < 4; seed++) {
            Random random = new Random(seed);
            PointInTimeFeatureSweep sweep = new PointInTimeFeatureSweep(catalog, USER);
            EntityFeatureState served = EntityFeatureState.open(catalog, USER, new CountingCellStore());
            List<Event> live = new ArrayList<>();
            long time = NOW;
            for (int step = 1; step <= 12_000; step++) {
                // Bursts make timeline periods split, and pauses make whole periods leave the windows at once.
                time += random.nextInt(step % 1000 == 0 ? 900_000 : step % 100 == 0 ? 5000 : 4);
                sweep.moveTo(time);
                boolean retracts = !live.isEmpty() && random.nextInt(6) == 0;
                Event event = retracts
                        ? live.remove(random.nextInt(live.size()))
                        : click(time - (random.nextInt(10) == 0 ? random.nextInt(3_000_000) : 0), random);
                if (!retracts) {
                    live.add(event);
                }
                sweep.apply(event, retracts ? AddOrRetract.RETRACT : AddOrRetract.ADD);
                served.apply(event, retracts ? AddOrRetract.RETRACT : AddOrRetract.ADD);
                if (step % 250 == 0) {
                    JsonNode snapshot = TestJson.parse(new String(
                            served.snapshot(new AsOfTime.Fixed(time), TilingPolicy.DEFAULT)
                                    .json(),
                            UTF_8));
                    assertThat(named(catalog, USER, sweep))
                            .as("seed %d, step %d", seed, step)
                            .isEqualTo(SnapshotAssertions.featuresOf(snapshot));
                }
            }
        }
    }

    @Test
    void aCorrectionShowsOnlyFromWhenItWasKnown() {
        String data = "{'eventId':'e','userId':'%s','itemId':'i','time':'100'}";

        List<EventChangelogEntry> changelog = changelog(List.of(
                TestMessages.delete("event", 300_999, "{'eventId':'e'}"),
                TestMessages.insert("event", 200_000, data.formatted("second")),
                TestMessages.insert("event", 100_000, data.formatted("first"))));

        assertThat(changelog)
                .extracting(seen -> seen.fromMillis() + " " + seen.delta().sign() + " "
                        + seen.event().userId())
                .containsExactly("101000 1 first", "200000 1 second", "200000 -1 first", "300999 -1 second");
    }

    @Test
    void valuesComeBackFromBytesBitForBit() {
        List<Object> values = List.of(0.0, -0.0, 1.0, -1.0, 1.5, 3.0, 1.79e9, 3e9, -3e9, Double.MIN_VALUE, "", "a,é");

        assertThat(FeatureValueCodec.read(new ByteReader(
                        FeatureValueCodec.write(new ByteWriter(), values).toBytes())))
                .isEqualTo(values);
    }

    private static PointInTimeFeatureSweep sweepOf(
            EntityRef entity, Catalog catalog, Map<String, PointInTimeFeatureSweep> sweeps) {
        return sweeps.computeIfAbsent(entity.toString(), absent -> new PointInTimeFeatureSweep(catalog, entity));
    }

    private static Map<String, Object> named(Catalog catalog, EntityRef entity, PointInTimeFeatureSweep sweep) {
        Map<String, Object> named = new HashMap<>();
        Iterator<Object> values = sweep.values().iterator();
        catalog.featuresOf(entity.kind()).all().forEach(feature -> named.put(feature.name(), values.next()));
        return named;
    }

    private static Event click(long time, Random random) {
        return new Event(
                "u",
                "i" + random.nextInt(500),
                null,
                "home",
                random.nextBoolean() ? "click" : "expose",
                time,
                BigDecimal.valueOf(random.nextInt(30), 1),
                BigDecimal.valueOf(random.nextInt(5000), 2),
                "c" + random.nextInt(400),
                "s" + random.nextInt(3),
                List.of(),
                CustomEventFields.NONE);
    }

    /** Returns the changelog in the order in which a sweep applies it. */
    private static List<EventChangelogEntry> changelog(List<String> messages) {
        List<Mutation.OfEvent> mutations = new ArrayList<>();
        for (String message : messages) {
            try {
                mutations.add((Mutation.OfEvent)
                        Message.parse(message.getBytes(UTF_8), EntityType.EVENT).mutation());
            } catch (RejectionException junk) {
                // The recount skips invalid messages too.
            }
        }
        Map<String, EventChangelogEntry.Generator> generators = new HashMap<>();
        return mutations.stream()
                .sorted(Comparator.comparingLong(mutation -> mutation.version().knownAtMillis()))
                .flatMap(mutation -> generators
                        .computeIfAbsent(mutation.identity(), absent -> new EventChangelogEntry.Generator())
                        .apply(mutation)
                        .stream())
                .sorted(Comparator.comparingLong(EventChangelogEntry::fromMillis)
                        .thenComparing(EventChangelogEntry::delta))
                .toList();
    }
}
