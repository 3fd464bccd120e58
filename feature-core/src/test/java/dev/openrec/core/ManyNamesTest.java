package dev.openrec.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.StateCellCodec;
import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.fold.BatchSnapshotAggregator;
import dev.openrec.core.message.CustomEventFields;
import dev.openrec.core.message.Event;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.core.state.AddOrRetract;
import dev.openrec.core.state.EntityFeatureState;
import dev.openrec.testkit.FeatureRecount;
import dev.openrec.testkit.RandomMessages;
import dev.openrec.testkit.SnapshotAssertions;
import java.math.BigDecimal;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** An entity that is sent very many types and categories. */
class ManyNamesTest {
    private static final long NOW = 1_790_000_000;
    private static final AsOfTime AS_OF = new AsOfTime.Now(NOW);
    private static final EntityRef USER = new EntityRef(EntityKind.USER, "u");

    private final CountingCellStore cells = new CountingCellStore();
    private final EntityFeatureState state = EntityFeatureState.open(BuiltInFeatures.CATALOG, USER, cells);

    @Test
    void bothEnginesAndTheRecountAgreeOnEitherSideOfTheBudget() {
        Set<Boolean> listedEveryType = new HashSet<>();
        for (long seed = 0; seed < 100; seed++) {
            RandomMessages random = new RandomMessages(seed, NOW, "");
            List<String> messages = random.eventsOfManyNames(200);

            List<String> folded = SimpleEngines.folded(messages, AS_OF);

            SnapshotAssertions.assertSame(
                    SnapshotAssertions.byEntity(folded), new FeatureRecount(messages).atClock(NOW), "seed " + seed);
            assertThat(SimpleEngines.streamed(random.shuffledWithRepeats(messages), AS_OF))
                    .as("seed %d", seed)
                    .isEqualTo(folded);
            listedEveryType.add(folded.get(0).contains("count:t"));
        }
        assertThat(listedEveryType).hasSize(2);
    }

    @Test
    void noCellAndNoSnapshotGrowsWithTheNames() {
        IntStream.range(0, 5000)
                .forEach(i -> state.apply(event("t".repeat(200) + i, "unused", i % 10), AddOrRetract.ADD));
        IntStream.range(0, 5000)
                .forEach(i -> state.apply(event("click", "c".repeat(200) + i, i % 10), AddOrRetract.ADD));

        cells.accesses = 0;
        String snapshot = new String(state.snapshot(AS_OF, TilingPolicy.DEFAULT).json(), UTF_8);

        assertThat(cells.accesses).isLessThan(1000);
        assertThat(snapshot).hasSizeLessThan(10_000).contains("\"event_count\":10000.0", "\"count:click\":500.0");
        cells.values.forEach((cell, value) -> {
            byte[] stored = StateCellCodec.writeValue(StateCellCodec.writeAddress(new ByteWriter(), cell), value)
                    .toBytes();
            assertThat(stored).hasSizeLessThan(30_000);
            assertThat(StateCellCodec.readAddress(new ByteReader(stored))).isEqualTo(cell);
        });
    }

    @Test
    void tiledBucketsListEveryTypeAgainOnceTheOthersAreRetracted() {
        List<Event> passing =
                IntStream.range(0, 300).mapToObj(i -> event("t" + i, "c", i)).toList();
        List<Event> kept = IntStream.range(0, 6000)
                .mapToObj(i -> event(i % 3 == 0 ? "click" : "view", "c", i * 37))
                .toList();
        passing.forEach(event -> state.apply(event, AddOrRetract.ADD));
        kept.forEach(event -> state.apply(event, AddOrRetract.ADD));
        assertThat(new String(state.snapshot(AS_OF, TilingPolicy.DEFAULT).json(), UTF_8))
                .contains("count:click")
                .doesNotContain("count:view");

        passing.forEach(event -> state.apply(event, AddOrRetract.RETRACT));

        for (TilingPolicy tiling : List.of(TilingPolicy.DEFAULT, TilingPolicy.NEVER)) {
            BatchSnapshotAggregator fold = SimpleEngines.aggregator(BuiltInFeatures.CATALOG, USER, AS_OF, tiling);
            kept.forEach(fold::add);
            assertThat(state.snapshot(AS_OF, tiling).json())
                    .isEqualTo(fold.finish().json())
                    .asString(UTF_8)
                    .contains("count:view");
        }
        kept.forEach(event -> state.apply(event, AddOrRetract.RETRACT));
        assertThat(cells.values).isEmpty();
    }

    private static Event event(String action, String category, int secondsAgo) {
        BigDecimal one = BigDecimal.ONE;
        return new Event(
                "u",
                "i",
                null,
                "home",
                action,
                NOW - secondsAgo,
                one,
                one,
                category,
                null,
                List.of(),
                CustomEventFields.NONE);
    }
}
