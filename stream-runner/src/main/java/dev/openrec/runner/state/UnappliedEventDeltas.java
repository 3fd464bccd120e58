package dev.openrec.runner.state;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.Event;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.store.DirtyKey;
import dev.openrec.core.store.DirtyKeyCodec;
import dev.openrec.core.store.EntityStateUpdater;
import dev.openrec.core.store.EventDelta;
import dev.openrec.core.store.StateKeyPrefix;
import dev.openrec.stream.state.DurableKeyValueStore;
import dev.openrec.stream.state.ParallelTasks;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Queues event deltas by entity. Each entity's deltas are applied together, and entities in key order, so an entity's
 * records are read and written once for many events. This is what makes a catch-up fast.
 *
 * <p>Applying the deltas can need more memory than there is. It then stops, and the next commit saves the rest.
 */
final class UnappliedEventDeltas {
    /** These limit the memory for applying deltas: for one entity, and for a group that all cores work on. */
    private static final int MAX_BYTES_PER_UPDATE = 4 << 20;

    private static final int MAX_BYTES_PER_GROUP = 16 << 20;

    /**
     * Deltas below this size are taken to be live traffic. The records that they read are cached, since the next updates
     * read many of them again. A catch-up has larger batches, and caching would only slow it down.
     */
    private static final int MAX_BYTES_OF_LIVE_DELTAS = 256 << 10;

    /** Estimates: a delta may load one time period, and a user-item record for each set member that it names. */
    private static final int PERIOD_BYTES = 3000;

    private static final int USER_ITEM_BYTES = 1000;

    /** A delta may load a page for each formula of operators, though most deltas share their pages. */
    private static final int OPERATOR_BYTES = 500;

    /** The order of the ids' state keys, which begin with the length. */
    private static final Comparator<String> SHORTEST_FIRST =
            Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder());

    private static final int DELTA_BYTES = 40;
    private static final int QUEUE_BYTES = 200;

    private final BufferedStateStore store;
    private final Catalog catalog;
    private final int operatorBytes;

    /**
     * Users come first, because applying a user's deltas changes the user counts of items. The inner maps are linked,
     * because a HashMap never shrinks its table, and iterating over it would stay slow after a catch-up.
     */
    private final Map<EntityKind, Map<String, EntityQueue>> queues = new TreeMap<>();

    private long bytes;

    /**
     * A delta that waits to be applied.
     *
     * @param event as {@link MutationCodec} wrote it
     * @param applyBytes roughly the memory that applying the delta takes
     */
    private record QueuedDelta(byte[] event, EventDelta delta, int applyBytes) {}

    private record Applied(EntityStateUpdater update, StateWriteBatch batch) {}

    private static final class EntityQueue {
        final EntityRef entity;
        final Deque<QueuedDelta> deltas = new ArrayDeque<>(4);
        long usersGained;
        boolean stored;

        EntityQueue(EntityRef entity) {
            this.entity = entity;
        }

        /** Roughly the memory for the deltas that the entity's next update applies. */
        long bytesOfNextUpdate() {
            long bytes = 0;
            for (Iterator<QueuedDelta> next = deltas.iterator(); bytes < MAX_BYTES_PER_UPDATE && next.hasNext(); ) {
                bytes += next.next().applyBytes();
            }
            return bytes;
        }
    }

    /** Loads the deltas that the last commit saved. */
    UnappliedEventDeltas(BufferedStateStore store, Catalog catalog) {
        this.store = store;
        this.catalog = catalog;
        this.operatorBytes = OPERATOR_BYTES
                * catalog.features().values().stream()
                        .mapToInt(ofKind -> ofKind.operators().formulas().size())
                        .max()
                        .orElse(0);
        catalog.kinds().forEach(kind -> queues.put(kind, new LinkedHashMap<>()));
        store.scan(StateKeyPrefix.PENDING_DELTAS).forEach(this::restore);
    }

    void add(Event event, byte[] record, EventDelta delta) {
        // Only a dislike names many set members. Each member's key holds the user and the scene, and may also be held
        // as a dirty key.
        int memberBytes =
                event.disliked().size() * (USER_ITEM_BYTES + 2 * (lengthOf(event.userId()) + lengthOf(event.scene())));
        QueuedDelta queued = new QueuedDelta(
                record, delta, PERIOD_BYTES + USER_ITEM_BYTES + operatorBytes + 4 * record.length + memberBytes);
        queues.forEach((kind, byId) -> {
            String id = kind.idIn(event);
            if (id != null) {
                queueOf(kind, id).deltas.add(queued);
            }
        });
        bytes += DELTA_BYTES + memberBytes / 2;
    }

    /** Accounts for an event record that only a queued delta keeps in memory. */
    void addRetainedBytes(int recordBytes) {
        bytes += recordBytes;
    }

    boolean isEmpty() {
        return bytes == 0;
    }

    /** Roughly the memory that the queues take, without the records that the state's buffer also holds. */
    long bytes() {
        return bytes;
    }

    /**
     * Applies the deltas. Stops and returns false once the state has buffered {@code maxChangedBytes}, but always
     * applies at least one group.
     */
    boolean apply(long maxChangedBytes) {
        boolean begun = false;
        for (Map<String, EntityQueue> byId : queues.values()) {
            Deque<EntityQueue> remaining = byId.values().stream()
                    .sorted(Comparator.comparing(queue -> queue.entity.id(), SHORTEST_FIRST))
                    .collect(Collectors.toCollection(ArrayDeque::new));
            for (; !remaining.isEmpty(); begun = true) {
                if (begun && store.changedBytes() >= maxChangedBytes) {
                    return false;
                }
                List<EntityQueue> group = takeGroup(remaining);
                ParallelTasks.map(group, this::applySome).forEach(applied -> {
                    applied.batch().applyTo(store);
                    applied.update()
                            .reportUserCountChanges(
                                    (itemId, more) -> queueOf(EntityKind.ITEM, itemId).usersGained += more);
                });
                for (EntityQueue queue : group) {
                    if (!queue.deltas.isEmpty()) {
                        remaining.addFirst(queue);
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

    /** Saves the deltas that are not yet applied, so that the coming commit includes them. */
    void saveRemaining() {
        queues.forEach((kind, byId) -> byId.forEach((id, queue) -> {
            ByteWriter record = new ByteWriter().number(queue.usersGained);
            queue.deltas.forEach(
                    queued -> queued.delta().write(record.sized(queued.event())).number(queued.applyBytes()));
            store.put(keyOf(queue.entity), record.toBytes());
            queue.stored = true;
        }));
    }

    private void restore(DurableKeyValueStore.Entry saved) {
        EntityRef entity =
                ((DirtyKey.OfEntity) DirtyKeyCodec.decode(StateKeyPrefix.readerAfterPrefix(saved.key()))).entity();
        EntityQueue queue = queueOf(entity.kind(), entity.id());
        ByteReader in = new ByteReader(requireNonNull(saved.value()));
        queue.usersGained = in.number();
        while (in.hasMore()) {
            queue.deltas.add(new QueuedDelta(requireNonNull(in.sized()), EventDelta.read(in), (int) in.number()));
        }
        queue.stored = true;
    }

    /**
     * Takes entities that share no record, and so can be updated in parallel. A user whose set keys could also be
     * another user's forms a group alone.
     */
    private static List<EntityQueue> takeGroup(Deque<EntityQueue> remaining) {
        List<EntityQueue> group = new ArrayList<>();
        for (long bytes = 0; bytes < MAX_BYTES_PER_GROUP && !remaining.isEmpty(); ) {
            if (RedisKeys.EventSetKey.isAmbiguous(remaining.getFirst().entity.id())) {
                return group.isEmpty() ? List.of(remaining.removeFirst()) : group;
            }
            bytes += PERIOD_BYTES + remaining.getFirst().bytesOfNextUpdate();
            group.add(remaining.removeFirst());
        }
        return group;
    }

    /** Any thread may call this, because the writes go to a batch. */
    private Applied applySome(EntityQueue queue) {
        StateWriteBatch batch = new StateWriteBatch(bytes < MAX_BYTES_OF_LIVE_DELTAS ? store::getAndCache : store::get);
        EntityStateUpdater update = EntityStateUpdater.withUserCountsFromUsers(batch, catalog, queue.entity);
        for (long bytesLeft = queue.bytesOfNextUpdate(); bytesLeft > 0; ) {
            QueuedDelta queued = queue.deltas.remove();
            update.apply(MutationCodec.readEvent(new ByteReader(queued.event())), queued.delta());
            bytesLeft -= queued.applyBytes();
        }
        update.finish(queue.usersGained);
        queue.usersGained = 0;
        return new Applied(update, batch);
    }

    private EntityQueue queueOf(EntityKind kind, String id) {
        return requireNonNull(queues.get(kind)).computeIfAbsent(id, absent -> {
            bytes += QUEUE_BYTES + id.length();
            return new EntityQueue(new EntityRef(kind, id));
        });
    }

    private static byte[] keyOf(EntityRef entity) {
        return StateKeyPrefix.PENDING_DELTAS
                .key()
                .raw(DirtyKeyCodec.encode(new DirtyKey.OfEntity(entity)))
                .toBytes();
    }

    private static int lengthOf(@Nullable String text) {
        return text == null ? 0 : text.length();
    }
}
