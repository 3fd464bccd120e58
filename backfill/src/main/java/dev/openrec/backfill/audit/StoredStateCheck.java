package dev.openrec.backfill.audit;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.Digests;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.Strings;
import dev.openrec.core.serving.EventSetMember;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.snapshot.ParsedRedisSnapshot;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.core.snapshot.SnapshotDifference;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.core.store.EventSetSize;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.sorted.SortedEntry;
import dev.openrec.history.tables.BucketHash;
import dev.openrec.history.tables.EntityEventTable.EntityEvent;
import dev.openrec.history.tables.EntityStateTable;
import dev.openrec.history.tables.EntityStateTable.StoredEntity;
import dev.openrec.history.tables.GenerationBucketReader;
import dev.openrec.history.tables.OwnerSelection;
import dev.openrec.rebuild.recompute.EntityEvents;
import dev.openrec.rebuild.recompute.EventSetMemberAggregation;
import dev.openrec.rebuild.recompute.RecomputedServingData;
import java.io.File;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/**
 * Compares one bucket's stored state with what its events give, which finds a state that is wrong although its
 * checksums are right. An entity is compared by its snapshot, since equal events can give different state records.
 *
 * @param countedUpTo the state counts the events up to this epoch second
 */
record StoredStateCheck(Catalog catalog, long countedUpTo, TilingPolicy tiling)
        implements RecomputedServingData.SelectionTask<GenerationFindings> {
    /** Order-independent sums over the members and over the sizes of one owner's event sets. */
    private record EventSetSums(String owner, long members, long sizes) {
        /** Follows the order of the tables' keys. */
        int compareOwnerWith(EventSetSums other) {
            return Arrays.compareUnsigned(
                    new ByteWriter().text(owner).toBytes(),
                    new ByteWriter().text(other.owner).toBytes());
        }
    }

    @Override
    public GenerationFindings run(GenerationBucketReader bucket, OwnerSelection owners, File scratch) {
        GenerationFindings found = checkEntities(bucket, owners, scratch);
        for (Iterator<StoredEntity> stored = bucket.state().entities(); stored.hasNext(); ) {
            EntityRef entity = stored.next().entity();
            if (owners.contains(entity) && !bucket.events().of(entity).hasNext()) {
                found = found.plus(fault(entity, "exists although no event names it"));
            }
        }
        return found.plus(checkEventSets(bucket, owners, scratch));
    }

    private GenerationFindings checkEntities(GenerationBucketReader bucket, OwnerSelection owners, File scratch) {
        GenerationFindings found = GenerationFindings.NONE;
        long entities = 0;
        for (Iterator<PeekingIterator<EntityEvent>> groups = bucket.events().byEntity(owners);
                groups.hasNext();
                entities++) {
            EntityEvents events = EntityEvents.of(groups.next(), scratch);
            Optional<String> difference = compare(events, bucket.state());
            if (difference.isPresent()) {
                found = found.plus(fault(events.entity(), difference.get()));
            }
        }
        return found.plus(new GenerationFindings(entities, 0, List.of()));
    }

    private Optional<String> compare(EntityEvents events, EntityStateTable state) {
        StoredEntity stored = state.find(events.entity()).orElse(null);
        if (stored == null) {
            return Optional.of("is missing");
        }
        AsOfTime asOf = AsOfTime.Now.firstToCount(countedUpTo);
        Snapshot expected = events.snapshot(catalog, new EntityEvents.SnapshotSpec(asOf, tiling));
        Snapshot actual;
        try {
            actual = state.featuresOf(stored, catalog).snapshot(asOf, tiling);
        } catch (OpenrecException unreadableFile) {
            throw unreadableFile;
        } catch (RuntimeException inconsistent) {
            return Optional.of("gives no snapshot (" + inconsistent + ")");
        }
        if (actual.eventsDigest() == expected.eventsDigest() && Arrays.equals(actual.json(), expected.json())) {
            return Optional.empty();
        }
        List<SnapshotDifference> differences = ParsedRedisSnapshot.parse(Snapshot.withRevision(actual.json(), 0))
                .orElseThrow()
                .differencesFrom(expected);
        return Optional.of(
                "differs from its events" + (differences.isEmpty() ? "" : ": " + MismatchDescriptions.of(differences)));
    }

    private static GenerationFindings checkEventSets(
            GenerationBucketReader bucket, OwnerSelection owners, File scratch) {
        GenerationFindings found = GenerationFindings.NONE;
        try (EventSetMemberAggregation aggregation = new EventSetMemberAggregation(scratch)) {
            PeekingIterator<EventSetSums> expected = PeekingIterator.groupAdjacent(
                    bucket.events().eventSetMembers(owners),
                    member -> RedisKeys.EventSetKey.ownerFor(member.userId()),
                    members -> sumsOfEvents(members, aggregation));
            PeekingIterator<EventSetSums> stored = PeekingIterator.groupAdjacent(
                    bucket.state().eventSetMembers(owners),
                    EventSetMember::userId,
                    members -> sumsOfState(members, bucket.state()));
            while (expected.hasNext() || stored.hasNext()) {
                int order = !expected.hasNext()
                        ? 1
                        : !stored.hasNext() ? -1 : expected.peek().compareOwnerWith(stored.peek());
                EventSetSums first = order <= 0 ? expected.next() : stored.next();
                if (order != 0 || !first.equals(stored.next())) {
                    found = found.plus(GenerationFindings.ofFault("The stored event sets of the user "
                            + Strings.quote(first.owner) + " differ from the user's events."));
                }
            }
        }
        return found;
    }

    private static EventSetSums sumsOfEvents(
            PeekingIterator<EventSetMember> named, EventSetMemberAggregation aggregation) {
        String owner = RedisKeys.EventSetKey.ownerFor(named.peek().userId());
        long members = 0;
        long sizes = 0;
        for (Iterator<Iterator<EventSetMember>> sets = aggregation.groupBySet(named); sets.hasNext(); ) {
            for (Iterator<EventSetMember> set = sets.next(); set.hasNext(); ) {
                EventSetMember member = set.next();
                members += hashOf(member);
                sizes += member.score() == null ? 0 : BucketHash.of(member.key());
            }
        }
        return new EventSetSums(owner, members, sizes);
    }

    private static EventSetSums sumsOfState(PeekingIterator<EventSetMember> stored, EntityStateTable state) {
        String owner = stored.peek().userId();
        long members = 0;
        while (stored.hasNext()) {
            members += hashOf(stored.next());
        }
        long sizes = 0;
        for (Iterator<SortedEntry> records = state.table().scan(EventSetSize.prefixOf(owner)); records.hasNext(); ) {
            SortedEntry record = records.next();
            EventSetSize size = EventSetSize.read(record.key(), record.presentValue());
            sizes += size.members() * BucketHash.of(size.setKey());
        }
        return new EventSetSums(owner, members, sizes);
    }

    private static long hashOf(EventSetMember member) {
        long name = Digests.mix(
                Digests.mix(member.key().hashCode()) + member.member().hashCode());
        return Digests.mix(name + requireNonNullElse(member.score(), -1L));
    }

    private static GenerationFindings fault(EntityRef entity, String what) {
        return GenerationFindings.ofFault(
                "The stored state of the " + entity.kind() + " " + Strings.quote(entity.id()) + " " + what + ".");
    }
}
