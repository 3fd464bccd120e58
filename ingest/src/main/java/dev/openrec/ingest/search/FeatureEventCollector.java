package dev.openrec.ingest.search;

import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.feature.Feature;
import dev.openrec.core.feature.OperatorFormula;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.operator.SequenceOperator;
import dev.openrec.core.snapshot.SnapshotForDisplay;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.core.state.AddOrRetract;
import dev.openrec.core.state.EntityFeatureState;
import dev.openrec.core.state.InMemoryStateCellStore;
import dev.openrec.ingest.search.FeatureExplanation.CountedEvent;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.stream.LongStream;
import org.apache.commons.io.function.Uncheck;

/** Takes an entity's counted events in any order, and makes a {@link FeatureExplanation} of them. */
final class FeatureEventCollector {
    private static final Comparator<CountedEvent> OLDEST_FIRST = Comparator.<CountedEvent>comparingLong(
                    counted -> counted.event().time())
            .thenComparing(counted -> counted.message().mutation().identity());

    private final EntityRef entity;
    private final Feature feature;
    private final OperatorFormula inputs;
    private final int limit;
    private final AsOfTime.Now now;
    private final EntityFeatureState state;
    private final boolean listsOldest;
    private final Comparator<CountedEvent> order;
    private final PriorityQueue<CountedEvent> listed;
    private long eventsPassingFilter;

    /** The last as-of time at which each event is read. The as-of time is known only once all events have been seen. */
    private final LongStream.Builder lastTimesRead = LongStream.builder();

    FeatureEventCollector(EntityRef entity, Feature feature, Catalog catalog, int limit, Instant now) {
        this.entity = entity;
        this.feature = feature;
        this.inputs = feature.inputsFor(entity.kind());
        this.limit = limit;
        this.listsOldest = inputs.aggregations().stream()
                .anyMatch(part -> part.operator() instanceof SequenceOperator sequence
                        && sequence.end() == SequenceOperator.End.FIRST);
        this.order = listsOldest ? OLDEST_FIRST : OLDEST_FIRST.reversed();
        this.listed = new PriorityQueue<>(order.reversed());
        this.now = new AsOfTime.Now(now.getEpochSecond());
        Catalog onlyThisFeature =
                Catalog.of(catalog.stamp(), Map.of(entity.kind(), List.of(feature)), catalog.projection());
        this.state = EntityFeatureState.open(onlyThisFeature, entity, new InMemoryStateCellStore());
    }

    void add(Message projected) {
        Event event = ((Mutation.OfEvent) projected.mutation()).event();
        state.apply(event, AddOrRetract.ADD);
        long lastTimeRead = inputs.lastTimeReading(event);
        if (lastTimeRead < 0
                || (feature instanceof Feature.Preferred preferred
                        && preferred.facet().weightFrom(event) == null)) {
            return;
        }
        eventsPassingFilter++;
        if (lastTimeRead < now.clock()) {
            return;
        }
        lastTimesRead.add(lastTimeRead);
        Map<String, String> fields = new LinkedHashMap<>();
        inputs.fields()
                .forEach(field ->
                        Optional.ofNullable(field.textIn(event)).ifPresent(text -> fields.put(field.label(), text)));
        listed.add(new CountedEvent(projected, event, fields));
        if (listed.size() > limit) {
            listed.remove();
        }
    }

    FeatureExplanation finish() {
        SnapshotForDisplay snapshot = Uncheck.get(() -> SnapshotForDisplay.parse(
                state.snapshot(now, TilingPolicy.DEFAULT).json()));
        long asOfTime = snapshot.asOfTime();
        long eventCount = lastTimesRead.build().filter(time -> time >= asOfTime).count();
        return new FeatureExplanation(
                entity,
                feature,
                asOfTime,
                snapshot.allFeatures().get(feature.name()),
                eventCount,
                eventsPassingFilter - eventCount,
                listsOldest,
                listed.stream()
                        .filter(counted -> inputs.lastTimeReading(counted.event()) >= asOfTime)
                        .sorted(order)
                        .toList());
    }
}
