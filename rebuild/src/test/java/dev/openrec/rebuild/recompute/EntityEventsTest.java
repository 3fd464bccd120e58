package dev.openrec.rebuild.recompute;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.CustomEventFields;
import dev.openrec.core.message.Event;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.history.files.PeekingIterator;
import java.io.File;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EntityEventsTest {
    private static final int MORE_THAN_FIT = EntityEvents.MAX_WEIGHT_IN_MEMORY + 10;

    @TempDir
    File scratch;

    @Test
    void everySnapshotSeesTheEventsThatDoNotFitInMemory() {
        List<Supplier<Snapshot>> snapshots =
                clicksDownFrom(MORE_THAN_FIT).snapshots(BuiltInFeatures.CATALOG, List.of(asOf(MORE_THAN_FIT), asOf(4)));

        assertThat(snapshots)
                .extracting(snapshot -> snapshot.get().eventCount())
                .containsExactly((long) MORE_THAN_FIT, 4L);
    }

    @Test
    void theNewestCountedEventIsFoundBehindAMemoryFullOfLaterOnes() {
        assertThat(clicksDownFrom(MORE_THAN_FIT).newestEventTime(new AsOfTime.Fixed(3)))
                .isEqualTo(3);
    }

    @Test
    void aCopyIsReadAgainWithOtherChangesEachTime() throws IOException {
        try (RereadableEntityEvents copy = new RereadableEntityEvents(clicksDownFrom(3))) {
            assertThat(copy.withChanges(List.of(click(2)), List.of(click(1), click(9)))
                            .events())
                    .toIterable()
                    .extracting(Event::time)
                    .containsExactly(9L, 3L, 1L, 1L);
            assertThat(copy.withChanges(List.of(), List.of()).events())
                    .toIterable()
                    .extracting(Event::time)
                    .containsExactly(3L, 2L, 1L);
        }
    }

    private EntityEvents clicksDownFrom(long newest) {
        Iterator<Event> events = LongStream.iterate(newest, time -> time > 0, time -> time - 1)
                .mapToObj(EntityEventsTest::click)
                .iterator();
        return new EntityEvents(new EntityRef(EntityKind.USER, "u1"), PeekingIterator.of(events), scratch);
    }

    private static EntityEvents.SnapshotSpec asOf(long time) {
        return new EntityEvents.SnapshotSpec(new AsOfTime.Fixed(time), new TilingPolicy.Budget(100_000));
    }

    private static Event click(long time) {
        return new Event(
                "u1",
                "i1",
                null,
                "home",
                "click",
                time,
                BigDecimal.ONE,
                null,
                null,
                null,
                List.of(),
                CustomEventFields.NONE);
    }
}
