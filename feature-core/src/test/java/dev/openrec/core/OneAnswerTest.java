package dev.openrec.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.CustomEventFields;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.core.state.AddOrRetract;
import dev.openrec.core.state.EntityFeatureState;
import dev.openrec.core.state.StateCellKey;
import dev.openrec.testkit.FeatureRecount;
import dev.openrec.testkit.RandomMessages;
import dev.openrec.testkit.SnapshotAssertions;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class OneAnswerTest {
    private static final long NOW = 1_790_000_000;
    private static final EntityRef USER = new EntityRef(EntityKind.USER, "u");

    @Test
    void orderRepeatsAndEngineChangeNoByteAndTheRecountAgrees() {
        for (long seed = 0; seed < 300; seed++) {
            RandomMessages random = new RandomMessages(seed, NOW, "");
            List<String> messages = random.events(10 + (int) seed % 150);
            boolean live = seed % 2 == 0;
            AsOfTime asOf = live ? new AsOfTime.Now(NOW) : new AsOfTime.Fixed(NOW);
            FeatureRecount recount = new FeatureRecount(messages);

            List<String> snapshots = SimpleEngines.folded(messages, asOf);

            SnapshotAssertions.assertSame(
                    SnapshotAssertions.byEntity(snapshots),
                    live ? recount.atClock(NOW) : recount.asOf(NOW),
                    "seed " + seed);
            assertThat(SimpleEngines.folded(random.shuffledWithRepeats(messages), asOf))
                    .as("seed %d", seed)
                    .isEqualTo(snapshots);
            assertThat(SimpleEngines.streamed(random.shuffledWithRepeats(messages), asOf))
                    .as("seed %d", seed)
                    .isEqualTo(snapshots);
        }
    }

    @Test
    void addingAndRetractingLeavesNoTrace() {
        AsOfTime asOf = new AsOfTime.Now(NOW);
        for (long seed = 0; seed < 200; seed++) {
            List<Event> events = SimpleEngines.mutations(new RandomMessages(seed, NOW, "").events(80)).stream()
                    .map(Mutation.OfEvent::event)
                    .filter(event -> asOf.counts(event.time()))
                    .toList();
            List<Event> kept = events.subList(0, events.size() / 2);
            List<Event> passing = new ArrayList<>(events.subList(kept.size(), events.size()));
            CountingCellStore cells = new CountingCellStore();
            EntityFeatureState state = EntityFeatureState.open(BuiltInFeatures.CATALOG, USER, cells);
            kept.forEach(event -> state.apply(event, AddOrRetract.ADD));
            byte[] before = state.snapshot(asOf, TilingPolicy.DEFAULT).jsonWithDigest();
            Set<StateCellKey<?>> cellsBefore = Set.copyOf(cells.values.keySet());

            passing.forEach(event -> state.apply(event, AddOrRetract.ADD));
            assertThat(state.snapshot(asOf, TilingPolicy.DEFAULT).jsonWithDigest())
                    .isNotEqualTo(before);
            Collections.shuffle(passing, new Random(seed));
            passing.forEach(event -> state.apply(event, AddOrRetract.RETRACT));

            assertThat(state.snapshot(asOf, TilingPolicy.DEFAULT).jsonWithDigest())
                    .as("seed %d", seed)
                    .isEqualTo(before);
            assertThat(cells.values.keySet()).as("seed %d", seed).isEqualTo(cellsBefore);
            kept.forEach(event -> state.apply(event, AddOrRetract.RETRACT));
            assertThat(cells.values).as("seed %d", seed).isEmpty();
        }
    }

    @Test
    void anEventCostsWhatTheEntitysFirstDidAndALogarithmForItsCategories() {
        CountingCellStore cells = new CountingCellStore();
        EntityFeatureState state = EntityFeatureState.open(BuiltInFeatures.CATALOG, USER, cells);
        state.apply(unlikeAnyOther(0), AddOrRetract.ADD);
        int first = cells.accesses;
        // In each of two facets, a name sifts through at most 16 heap levels, which take 8 accesses each.
        int most = first + 2 * 16 * 8;

        for (int i = 1; i < 50_000; i++) {
            cells.accesses = 0;
            state.apply(unlikeAnyOther(i), AddOrRetract.ADD);
            assertThat(cells.accesses).isLessThanOrEqualTo(most);
        }
        for (int i = 0; i < 50_000; i++) {
            cells.accesses = 0;
            state.apply(unlikeAnyOther(i), AddOrRetract.RETRACT);
            assertThat(cells.accesses).isLessThanOrEqualTo(most);
        }
    }

    private static Event unlikeAnyOther(int i) {
        BigDecimal one = BigDecimal.ONE;
        return new Event(
                "u",
                "i" + i,
                null,
                "s" + i,
                "click",
                NOW - i * 997L,
                one,
                one,
                "c" + i,
                "d" + i,
                List.of(),
                CustomEventFields.NONE);
    }
}
