package dev.openrec.history.build;

import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.Event;
import dev.openrec.core.serving.EventSetMember;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.state.AddOrRetract;
import dev.openrec.core.state.EntityFeatureState;
import dev.openrec.core.store.EntityStateUpdater;
import dev.openrec.core.store.EventDelta;
import dev.openrec.core.store.StateKeyPrefix;
import dev.openrec.core.store.UnnamedStateRecords;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.sorted.SortedEntry;
import dev.openrec.history.sorted.SortedTable;
import dev.openrec.history.sorted.SortedTableEditor;
import dev.openrec.history.sorted.SortedTableReader;
import dev.openrec.history.tables.EntityEventTable;
import dev.openrec.history.tables.EntityStateTable;
import dev.openrec.history.tables.EntityStatistics;
import dev.openrec.history.tables.GenerationBucket;
import dev.openrec.history.task.TaskRunner;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Applies event changes to one bucket's {@link EntityStateTable}, with the code that a stream uses. It reads and writes
 * only the cells that the changes touch, so its cost does not depend on how many events an entity already has.
 */
final class EntityStateTableUpdater implements Closeable {
    /** Bounds the events and set members whose cells one update holds in memory. */
    private static final int MAX_LOAD_PER_UPDATE = 2000;

    private static final int CHARS_PER_LOAD = 1024;

    private final GenerationBucket bucket;
    private final Catalog catalog;
    private final long countedUpTo;
    private final SortedTableEditor state;
    private final Map<String, Long> snapshots;
    private long countedEvents;
    private long newestCountedEvent;
    private String busiestUser;
    private long busiestUserEvents;
    private long firstUncountedEvent = Long.MAX_VALUE;

    /** Whether a retraction may have lowered the newest event's time or the busiest user's count. */
    private boolean maximaAreStale;

    /** The changes of one entity that have yet to be applied. */
    private final Deque<PendingChange> pending = new ArrayDeque<>();

    private long pendingLoad;

    /** Their records go last, since another user of the same owner may still have to retract from them. */
    private final Set<String> ownersWithoutEvents = new HashSet<>();

    private record PendingChange(EntityRef entity, Event event, EventDelta delta) {}

    EntityStateTableUpdater(
            FileLocation root, GenerationBucket bucket, Catalog catalog, long countedUpTo, File scratch) {
        this.bucket = bucket;
        this.catalog = catalog;
        this.countedUpTo = countedUpTo;
        this.state = new SortedTableEditor(root, bucket.state(), scratch, TaskRunner.bufferBytes());
        EntityStatistics before = bucket.statistics();
        snapshots = new TreeMap<>(before.snapshots());
        countedEvents = before.countedEvents();
        newestCountedEvent = before.newestCountedEvent();
        busiestUser = before.busiestUser();
        busiestUserEvents = before.busiestUserEvents();
    }

    /** Counts the stored future events whose time has come. Call it once, before any {@link #apply}. */
    void countDueEvents() {
        if (bucket.statistics().firstUncountedEvent() > countedUpTo) {
            firstUncountedEvent = bucket.statistics().firstUncountedEvent();
            return;
        }
        for (Iterator<SortedEntry> future = state.unchanged().scan(StateKeyPrefix.FUTURE_EVENTS.start());
                future.hasNext(); ) {
            SortedEntry entry = future.next();
            EntityEventTable.EntityEvent due = EntityStateTable.readFutureEvent(entry);
            if (due.event().time() > countedUpTo) {
                firstUncountedEvent = due.event().time();
                break;
            }
            state.remove(entry.key());
            update(due, EventDelta.ADD_TO_COUNTS);
        }
        // Pending changes are applied in reverse, and a later change may retract one of these events.
        finishUpdate();
    }

    /** Applying an entity's changes one after another is fastest. */
    void apply(EntityEventChange change) {
        long time = change.event().event().time();
        boolean isLoserOrTombstone = change.delta() == EventDelta.NONE;
        EntityRef entity = change.event().entity();
        if (isLoserOrTombstone && entity.kind().equals(EntityKind.USER)) {
            EntityStateTable.recordLoserTime(state, entity, time);
        }
        if (isLoserOrTombstone || time <= countedUpTo) {
            update(change.event(), change.delta());
            return;
        }
        byte[] futureKey =
                EntityStateTable.futureEventKey(time, change.shuffled().key());
        if (change.delta() == EventDelta.RETRACT) {
            state.remove(futureKey);
            update(change.event(), EventDelta.RETRACT_FROM_SETS);
        } else {
            state.put(futureKey, change.shuffled().presentValue());
            firstUncountedEvent = Math.min(firstUncountedEvent, time);
            update(change.event(), EventDelta.ADD_TO_SETS);
        }
    }

    /**
     * Retracts events that have left history, and removes the records that only they named.
     *
     * @param removals all removals of one entity
     * @param remaining the bucket's events after the removal
     */
    void remove(PeekingIterator<EntityEventChange> removals, EntityEventTable remaining) {
        EntityRef entity = removals.peek().event().entity();
        boolean isUser = entity.kind().equals(EntityKind.USER);
        List<Event> ofUser = new ArrayList<>();
        while (removals.hasNext()) {
            EntityEventChange removal = removals.next();
            if (removal.event().isLive()) {
                apply(removal);
            }
            if (isUser) {
                ofUser.add(removal.event().event());
            }
        }
        finishUpdate();
        if (isUser) {
            forgetMembers(entity, ofUser, remaining);
        }
        if (!remaining.of(entity).hasNext()) {
            snapshots.merge(entity.kind().toString(), -1L, Long::sum);
            UnnamedStateRecords.prefixesOf(entity).forEach(state::removeStoredKeysWith);
            if (isUser) {
                state.removeStoredKeysWith(EntityStateTable.latestLoserTimeKey(entity));
            }
        }
    }

    /** Writes the changes, and returns the bucket with its new state. */
    GenerationBucket finish(TableOutput output) throws IOException {
        finishUpdate();
        ownersWithoutEvents.forEach(
                owner -> UnnamedStateRecords.prefixesOfEventSets(owner).forEach(state::removeStoredKeysWith));
        SortedTable changed = output.mergedIfDue(
                state.finish(output.tables(), TableOutput.fileName("state", bucket.number())),
                "state",
                bucket.number());
        if (maximaAreStale) {
            findMaxima(output.root(), changed);
        }
        return bucket.withState(
                changed,
                new EntityStatistics(
                        snapshots,
                        countedEvents,
                        newestCountedEvent,
                        busiestUser,
                        busiestUserEvents,
                        firstUncountedEvent));
    }

    @Override
    public void close() throws IOException {
        state.close();
    }

    private void update(EntityEventTable.EntityEvent change, EventDelta delta) {
        Event event = change.event();
        if (!pending.isEmpty()
                && (pendingLoad >= MAX_LOAD_PER_UPDATE || !change.entity().equals(pending.getFirst().entity))) {
            finishUpdate();
        }
        // The changes arrive newest first, and an entity's timeline takes them faster in the opposite order.
        pending.addFirst(new PendingChange(change.entity(), event, delta));
        pendingLoad += 1L + event.disliked().size() + event.textLength() / CHARS_PER_LOAD;
        // Every live event has one user, so the statistics count each event there.
        if (delta.counts != null && change.entity().kind().equals(EntityKind.USER)) {
            countedEvents += delta.counts.sign();
            if (delta.counts == AddOrRetract.ADD) {
                newestCountedEvent = Math.max(newestCountedEvent, event.time());
            } else {
                maximaAreStale |= event.time() >= newestCountedEvent || busiestUser.equals(event.userId());
            }
        }
    }

    private void finishUpdate() {
        if (pending.isEmpty()) {
            return;
        }
        EntityRef entity = pending.getFirst().entity;
        EntityStateUpdater update = EntityStateUpdater.forGeneration(state, catalog, entity);
        if (update.isNewEntity()) {
            snapshots.merge(entity.kind().toString(), 1L, Long::sum);
        }
        pending.forEach(change -> update.apply(change.event, change.delta));
        if (entity.kind().equals(EntityKind.USER)) {
            keepIfBusiest(entity.id(), update.eventCount());
        }
        update.finish(0);
        pending.clear();
        pendingLoad = 0;
    }

    private void forgetMembers(EntityRef user, List<Event> removed, EntityEventTable remaining) {
        String owner = RedisKeys.EventSetKey.ownerFor(user.id());
        Iterator<EntityEventTable.EntityEvent> naming = removed.stream().anyMatch(EventSetMember::mayBeInSharedSet)
                ? remaining.ofEventSetOwner(owner)
                : remaining.losersAndTombstonesOf(user);
        Map<String, Set<String>> stillNamed = new HashMap<>();
        naming.forEachRemaining(event -> event.members()
                .forEach(member -> stillNamed
                        .computeIfAbsent(member.key(), key -> new HashSet<>())
                        .add(member.member())));
        UnnamedStateRecords.forgetMembersOf(removed, stillNamed, state);
        if (!remaining.ofEventSetOwner(owner).hasNext()) {
            ownersWithoutEvents.add(owner);
        }
    }

    private void findMaxima(FileLocation root, SortedTable changed) {
        newestCountedEvent = -1;
        busiestUser = "";
        busiestUserEvents = 0;
        try (SortedTableReader reader = new SortedTableReader(root, changed)) {
            EntityStateTable table = new EntityStateTable(reader);
            table.entities(EntityKind.USER).forEachRemaining(user -> {
                EntityFeatureState features = table.featuresOf(user, catalog);
                keepIfBusiest(user.entity().id(), features.eventCount());
                newestCountedEvent = Math.max(newestCountedEvent, features.lastEventTime());
            });
        }
    }

    private void keepIfBusiest(String user, long events) {
        if (EntityStatistics.isBusier(user, events, busiestUser, busiestUserEvents)) {
            busiestUser = user;
            busiestUserEvents = events;
        }
    }
}
