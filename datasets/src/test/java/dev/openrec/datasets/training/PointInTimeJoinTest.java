package dev.openrec.datasets.training;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.CustomEventFields;
import dev.openrec.core.message.Event;
import dev.openrec.core.state.AddOrRetract;
import dev.openrec.core.state.EventChangelogEntry;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.rebuild.spark.KeyedShuffle;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Drives the join for one user, with a plain sort in place of the shuffle. */
class PointInTimeJoinTest {
    private static final EntityRef USER = new EntityRef(EntityKind.USER, "17");
    private static final SelectedFeatures EVENT_COUNT =
            new FeatureNamePatterns(BuiltInFeatures.CATALOG, List.of("event_count")).select(Set.of("user"));

    private final Map<Long, List<byte[]>> byOrder = new TreeMap<>();
    private final KeyedShuffle.Collector shuffle = (key, order, record) -> {
        assertThat(key).isEqualTo(USER.toPartitionKey());
        byOrder.computeIfAbsent(order, absent -> new ArrayList<>()).add(record);
    };

    @Test
    void aLabelSeesAnEventFromTheMillisecondOfItsArrivalUntilThatOfItsRetraction() {
        change("17", AddOrRetract.RETRACT, 100_700);
        change("17", AddOrRetract.ADD, 100_300);

        assertThat(eventCountsAt(100_700, 100_299, 100_699, 100_300)).containsExactly(0.0, 0.0, 1.0, 1.0);
    }

    @Test
    void anIdThatHistorySpellsAsAFloatMatchesTheLabel() {
        change("17.0", AddOrRetract.ADD, 100_000);

        assertThat(eventCountsAt(99_999, 100_000)).containsExactly(0.0, 1.0);
    }

    private void change(String user, AddOrRetract delta, long fromMillis) {
        Event click = new Event(
                user,
                "i1",
                null,
                "home",
                "click",
                50,
                BigDecimal.ONE,
                null,
                null,
                null,
                List.of(),
                CustomEventFields.NONE);
        PointInTimeJoin.emitEventChange(new EventChangelogEntry(fromMillis, click, delta), EVENT_COUNT, shuffle);
    }

    private Object[] eventCountsAt(long... timesMillis) {
        ByteWriter labels = new ByteWriter();
        LongStream.of(timesMillis).forEach(time -> new LabelTimeAndEntities(time, List.of(USER)).write(labels));
        PointInTimeJoin.emitLabels(
                new StagedLabelChunk(0, FileLocation.parse("unused")), new ByteReader(labels.toBytes()), shuffle);
        Iterator<byte[]> sorted =
                byOrder.values().stream().flatMap(List::stream).iterator();
        KeyedShuffle.Group group = new KeyedShuffle.Group(USER.toPartitionKey(), PeekingIterator.of(sorted));
        Object[] counts = new Object[timesMillis.length];
        new PointInTimeJoin(EVENT_COUNT, group)
                .forEachRemaining(match -> counts[match.row()] =
                        PointInTimeJoin.Features.read(match.features()).values().get(0));
        return counts;
    }
}
