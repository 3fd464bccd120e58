package dev.openrec.ingest.search;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.history.files.ExternalSort;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** Counts how often each entity is named, exactly: in memory while they are few, and through a sort on disk. */
final class BusiestEntityCounter implements Closeable {
    private static final int ENTITIES_HELD = 100_000;
    private static final List<EntityKind> KINDS = List.of(EntityKind.values());

    private final Map<Entity, Long> recent = new HashMap<>();
    private final ExternalSort spilled;

    BusiestEntityCounter(File scratch) throws IOException {
        spilled = new ExternalSort(scratch);
    }

    void add(Entity entity) throws IOException {
        recent.merge(entity, 1L, Long::sum);
        if (recent.size() >= ENTITIES_HELD) {
            spill();
        }
    }

    /** Ends the counting. */
    Map<EntityKind, List<HistoryInspection.BusyEntity>> top(int howMany) throws IOException {
        spill();
        Map<EntityKind, List<HistoryInspection.BusyEntity>> top = new EnumMap<>(EntityKind.class);
        Entity last = null;
        long sum = 0;
        for (Iterator<byte[]> sorted = spilled.sorted(); sorted.hasNext(); ) {
            ByteReader entry = new ByteReader(sorted.next());
            Entity entity = new Entity(KINDS.get(entry.tag()), entry.text());
            sum = entry.fixed() + (entity.equals(last) ? sum : 0);
            last = entity;
            List<HistoryInspection.BusyEntity> best = top.computeIfAbsent(entity.kind(), kind -> new ArrayList<>());
            best.removeIf(hot -> hot.id().equals(entity.id()));
            best.add(new HistoryInspection.BusyEntity(entity.id(), sum));
            best.sort(Comparator.comparingLong(HistoryInspection.BusyEntity::events)
                    .reversed());
            best.subList(Math.min(howMany, best.size()), best.size()).clear();
        }
        return top;
    }

    @Override
    public void close() throws IOException {
        spilled.close();
    }

    private void spill() throws IOException {
        for (Map.Entry<Entity, Long> count : recent.entrySet()) {
            spilled.add(new ByteWriter()
                    .tag(KINDS.indexOf(count.getKey().kind()))
                    .text(count.getKey().id())
                    .fixed(count.getValue())
                    .toBytes());
        }
        recent.clear();
    }
}
