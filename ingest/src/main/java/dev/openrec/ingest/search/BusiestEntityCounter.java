package dev.openrec.ingest.search;

import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.history.files.SpillingAggregator;
import dev.openrec.history.files.SpillingAggregator.Aggregation;
import dev.openrec.ingest.search.HistoryInspection.BusyEntity;
import java.io.File;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Finds the entities with the most events, exactly and in bounded memory. */
final class BusiestEntityCounter implements AutoCloseable {
    private static final long MEMORY_BYTES = 16 << 20;
    private static final int ENTRY_OVERHEAD_BYTES = 150;
    private static final Aggregation<EntityRef, Count> SUM_BY_ENTITY = new Aggregation<>(
            Count::entity,
            (first, second) -> new Count(first.entity(), first.events() + second.events()),
            count -> ENTRY_OVERHEAD_BYTES + count.entity().id().length(),
            (count, out) -> {
                count.entity().writeTo(out);
                out.number(count.events());
            },
            in -> new Count(EntityRef.readFrom(in), in.number()));

    private final SpillingAggregator<EntityRef, Count> counts;

    private record Count(EntityRef entity, long events) {}

    BusiestEntityCounter(File scratch) {
        counts = new SpillingAggregator<>(scratch, MEMORY_BYTES, SUM_BY_ENTITY);
    }

    void add(EntityRef entity) {
        counts.add(new Count(entity, 1));
    }

    /** Ends the counting. Entities with equal counts come in the order of their serialized keys. */
    Map<EntityKind, List<BusyEntity>> top(int limit) {
        Map<EntityKind, List<BusyEntity>> top = new TreeMap<>();
        counts.finishSorted().forEachRemaining(count -> {
            List<BusyEntity> best = top.computeIfAbsent(count.entity().kind(), kind -> new ArrayList<>());
            best.add(new BusyEntity(count.entity().id(), count.events()));
            best.sort(Comparator.comparingLong(BusyEntity::events).reversed());
            best.subList(Math.min(limit, best.size()), best.size()).clear();
        });
        return top;
    }

    @Override
    public void close() {
        counts.close();
    }
}
