package dev.openrec.history.tables;

import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.serving.EventSetMember;
import dev.openrec.core.store.StateKeyPrefix;
import dev.openrec.core.store.StateStore;
import dev.openrec.core.store.UserItemRecord;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.sorted.SortedFile;
import dev.openrec.history.sorted.SortedTable;
import dev.openrec.history.sorted.SortedTableReader;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads what has changed in one bucket's state since a base generation, from the files that the base lacks. Not thread-safe. */
public final class EntityStateChanges implements AutoCloseable {
    private final StateStore current;
    private final boolean hasBase;
    private final EntityStateTable base;
    private final SortedTableReader deltas;
    private @Nullable Set<String> ownersWithFutureEvents;

    /** {@code root} is the data folder. */
    public EntityStateChanges(FileLocation root, SortedTable baseState, GenerationBucketReader bucket) {
        List<SortedFile> files = bucket.bucket().state().files();
        current = new ReadOnlyStateStore(bucket.state().table()::get);
        hasBase = !baseState.files().isEmpty() && files.containsAll(baseState.files());
        base = new EntityStateTable(new SortedTableReader(root, baseState));
        deltas = new SortedTableReader(
                root,
                new SortedTable(files.stream()
                        .filter(file -> !baseState.files().contains(file))
                        .toList()));
    }

    /** Whether the state builds on the base's files. It does not if it was computed again, as for another catalog. */
    public boolean hasBase() {
        return hasBase;
    }

    /** Returns the digest of the events that the base counts for the entity. Valid only if there {@link #hasBase is a base}. */
    public long eventsDigestInBase(EntityRef entity, Catalog catalog) {
        return base.find(entity)
                .map(stored -> base.featuresOf(stored, catalog).eventsDigest())
                .orElse(0L);
    }

    /**
     * Whether the base has a live event of one of the owner's users that does not count yet. Such an event can
     * change an event set without changing the user's digest.
     */
    public boolean hasFutureEventInBase(String owner) {
        if (ownersWithFutureEvents == null) {
            Set<String> owners = new HashSet<>();
            base.table().scan(StateKeyPrefix.FUTURE_EVENTS.start()).forEachRemaining(entry -> {
                EntityRef entity = EntityStateTable.readFutureEvent(entry).entity();
                if (entity.kind().equals(EntityKind.USER)) {
                    owners.add(BucketHash.ownerOf(entity));
                }
            });
            ownersWithFutureEvents = owners;
        }
        return ownersWithFutureEvents.contains(owner);
    }

    /** Returns the members of the owner's event sets that may have changed, as they are now. */
    public Iterator<EventSetMember> eventSetMembersOf(String owner) {
        return PeekingIterator.flatMapping(
                deltas.scan(StateKeyPrefix.USER_ITEMS.key().text(owner).toBytes()),
                entry -> new UserItemRecord(current, entry.key(), entry.value())
                        .members()
                        .iterator());
    }

    @Override
    public void close() {
        base.table().close();
        deltas.close();
    }
}
