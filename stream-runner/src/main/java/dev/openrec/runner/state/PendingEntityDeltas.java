package dev.openrec.runner.state;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.Event;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.stream.state.DirtyKey;
import dev.openrec.stream.state.DirtyKeyCodec;
import dev.openrec.stream.state.DurableKeyValueStore;
import dev.openrec.stream.state.EntityStateUpdate;
import dev.openrec.stream.state.ParallelTasks;
import dev.openrec.stream.state.StateKeyPrefix;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The changes that entities have yet to take. Each entity takes its own together, and in order of key, so that its
 * records are read and written once for many events. That is where a catch-up gets its speed.
 *
 * <p>Settling can need more memory than there is. It then stops half way, and what is left goes into the commit.
 */
final class PendingEntityDeltas {
    /** Of the memory that steps take while they are settled: by one entity at a time, and by a wave that all cores share. */
    private static final int BYTES_AT_ONCE = 4 << 20;

    private static final int BYTES_IN_A_WAVE = 16 << 20;

    /** A step may bring a period into memory, and a pair for each member that it names. */
    private static final int PERIOD_BYTES = 3000;

    private static final int PAIR_BYTES = 1000;

    /** As keys are. */
    private static final Comparator<String> SHORTEST_FIRST =
            Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder());

    private static final int STEP_BYTES = 40;
    private static final int QUEUE_BYTES = 200;

    private final BufferedStateStore store;
    private final Catalog catalog;

    /** Users come first: settling one tells items of their new and lost users. */
    private final Map<EntityKind, Map<String, EntityQueue>> queues = new EnumMap<>(EntityKind.class);

    private long bytes;

    /**
     * What becomes of one event. Each sign is 1 to add it, -1 to take it back, or 0; the event names all the same.
     *
     * @param event as {@link MutationCodec} wrote it
     * @param applyBytes roughly the memory that it takes to settle
     */
    record Delta(byte[] event, int inSets, int inCounts, int applyBytes) {}

    private record Applied(EntityStateUpdate settlement, StateWriteBatch draft) {}

    private static final class EntityQueue {
        final Entity entity;
        final Deque<Delta> deltas = new ArrayDeque<>(4);
        long counterparts;
        boolean stored;

        EntityQueue(Entity entity) {
            this.entity = entity;
        }

        /** Of the steps that it takes in its next turn. */
        long bytesOfNextUpdate() {
            long bytes = 0;
            for (Iterator<Delta> next = deltas.iterator(); bytes < BYTES_AT_ONCE && next.hasNext(); ) {
                bytes += next.next().applyBytes();
            }
            return bytes;
        }
    }

    /** Takes up what the last commit left. */
    PendingEntityDeltas(BufferedStateStore store, Catalog catalog) {
        this.store = store;
        this.catalog = catalog;
        Stream.of(EntityKind.values()).forEach(kind -> queues.put(kind, new HashMap<>()));
        BufferedStateStore.Scan left =
                store.scan(StateKeyPrefix.PENDING_DELTAS.start(), StateKeyPrefix.PENDING_DELTAS.end());
        for (var page = left.nextEntries(1000); !page.isEmpty(); page = left.nextEntries(1000)) {
            page.forEach(this::restore);
        }
    }

    /** {@code staged} is whether the ledger has staged this very record, which then takes no more memory. */
    void add(Event event, byte[] record, boolean staged, int inSets, int inCounts) {
        // Only a dislike names many members. Each has its user and scene in its key, and may be marked for publishing.
        int memberBytes =
                event.disliked().size() * (PAIR_BYTES + 2 * (lengthOf(event.userId()) + lengthOf(event.scene())));
        Delta step = new Delta(record, inSets, inCounts, PERIOD_BYTES + PAIR_BYTES + 4 * record.length + memberBytes);
        queues.forEach((kind, byId) -> {
            String id = kind.idIn(event);
            if (id != null) {
                queueOf(kind, id).deltas.add(step);
            }
        });
        bytes += STEP_BYTES + memberBytes / 2 + (staged ? 0 : record.length);
    }

    boolean isEmpty() {
        return bytes == 0;
    }

    /** Roughly what it takes in memory, beyond what the ledger has staged. */
    long bytes() {
        return bytes;
    }

    /** Returns false if it had to stop, since the store has staged so many bytes. It always gets some way. */
    boolean apply(long mostStagedBytes) {
        boolean begun = false;
        for (Map<String, EntityQueue> byId : queues.values()) {
            Deque<EntityQueue> line = byId.values().stream()
                    .sorted(Comparator.comparing(queue -> queue.entity.id(), SHORTEST_FIRST))
                    .collect(Collectors.toCollection(ArrayDeque::new));
            for (; !line.isEmpty(); begun = true) {
                if (begun && store.changedBytes() >= mostStagedBytes) {
                    return false;
                }
                List<EntityQueue> wave = waveFrom(line);
                ParallelTasks.map(wave, this::applySome).forEach(settled -> {
                    settled.draft().apply();
                    settled.settlement()
                            .reportUserCountChanges(
                                    (itemId, more) -> queueOf(EntityKind.ITEM, itemId).counterparts += more);
                });
                for (EntityQueue queue : wave) {
                    if (!queue.deltas.isEmpty()) {
                        line.addFirst(queue);
                        continue;
                    }
                    byId.remove(queue.entity.id());
                    if (queue.stored) {
                        store.remove(keyOf(queue.entity));
                    }
                }
            }
        }
        bytes = 0;
        return true;
    }

    /** Before a commit: what is not settled must outlast a crash. */
    void saveRemaining() {
        queues.forEach((kind, byId) -> byId.forEach((id, queue) -> {
            ByteWriter record = new ByteWriter().number(queue.counterparts);
            queue.deltas.forEach(step -> record.sized(step.event())
                    .number(step.inSets())
                    .number(step.inCounts())
                    .number(step.applyBytes()));
            store.put(keyOf(queue.entity), record.toBytes());
            queue.stored = true;
        }));
    }

    private void restore(DurableKeyValueStore.Entry left) {
        Entity entity =
                ((DirtyKey.OfEntity) DirtyKeyCodec.decode(StateKeyPrefix.readerAfterPrefix(left.key()))).entity();
        EntityQueue queue = queueOf(entity.kind(), entity.id());
        ByteReader in = new ByteReader(requireNonNull(left.value()));
        queue.counterparts = in.number();
        while (in.hasMore()) {
            queue.deltas.add(
                    new Delta(requireNonNull(in.sized()), (int) in.number(), (int) in.number(), (int) in.number()));
        }
        queue.stored = true;
    }

    /** Entities that share no record. A user whose sets' keys could also be another's is alone in its wave. */
    private static List<EntityQueue> waveFrom(Deque<EntityQueue> line) {
        List<EntityQueue> wave = new ArrayList<>();
        for (long bytes = 0; bytes < BYTES_IN_A_WAVE && !line.isEmpty(); ) {
            if (RedisKeys.EventSetKey.isAmbiguous(line.getFirst().entity.id())) {
                return wave.isEmpty() ? List.of(line.removeFirst()) : wave;
            }
            bytes += PERIOD_BYTES + line.getFirst().bytesOfNextUpdate();
            wave.add(line.removeFirst());
        }
        return wave;
    }

    /** It only reads the state, so any thread may do it. */
    private Applied applySome(EntityQueue queue) {
        StateWriteBatch batch = StateWriteBatch.uncached(store);
        EntityStateUpdate update = EntityStateUpdate.withUserCountsFromUsers(batch, catalog, queue.entity);
        for (long left = queue.bytesOfNextUpdate(); left > 0; ) {
            Delta step = queue.deltas.remove();
            update.apply(MutationCodec.readEvent(new ByteReader(step.event())), step.inSets(), step.inCounts());
            left -= step.applyBytes();
        }
        update.finish(queue.counterparts);
        queue.counterparts = 0;
        return new Applied(update, batch);
    }

    private EntityQueue queueOf(EntityKind kind, String id) {
        return requireNonNull(queues.get(kind)).computeIfAbsent(id, absent -> {
            bytes += QUEUE_BYTES + id.length();
            return new EntityQueue(new Entity(kind, id));
        });
    }

    private static byte[] keyOf(Entity entity) {
        return StateKeyPrefix.PENDING_DELTAS
                .key()
                .raw(DirtyKeyCodec.encode(new DirtyKey.OfEntity(entity)))
                .toBytes();
    }

    private static int lengthOf(@Nullable String text) {
        return text == null ? 0 : text.length();
    }
}
