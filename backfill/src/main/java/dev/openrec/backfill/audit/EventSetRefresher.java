package dev.openrec.backfill.audit;

import dev.openrec.backfill.audit.AuditTaskConfig.Action;
import dev.openrec.backfill.audit.BucketRefreshTask.Candidate;
import dev.openrec.core.serving.EventSetMember;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.snapshot.StoredSnapshotHead;
import dev.openrec.core.store.EventSetSize;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.tables.EntityStateChanges;
import dev.openrec.history.tables.GenerationBucketReader;
import dev.openrec.rebuild.recompute.EventSetMemberAggregation;
import dev.openrec.serving.redis.RedisReader;
import java.io.File;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;

/**
 * Repairs the event sets of one bucket's users, and reads as few members as it safely can.
 *
 * <p>If a user's stored snapshot counts the events that history has now, or those that the base generation has, Redis can
 * lack only what the new history changes. It is then enough to compare each set's size, and the members that the new
 * history names. The sets of any other user are compared in full. So are those of a user whose sizes do not add up,
 * and of a user with a future event, which changes a set before any snapshot counts it.
 */
final class EventSetRefresher {
    /** Bounds the sizes and members that one pipeline reads. */
    private static final int MAX_READS_PER_BATCH = 10_000;

    private final GenerationBucketReader bucket;
    private final EntityStateChanges changes;
    private final AuditTaskContext context;
    private final File scratch;

    /** Several users can have the same owner, whose sets are then compared only once. */
    private final Set<String> ownersOfSharedSets = new HashSet<>();

    /** What to read of one owner's sets. */
    private record PartialCheck(String owner, List<EventSetSize> sizes, List<EventSetMember> changed) {}

    EventSetRefresher(
            GenerationBucketReader bucket, EntityStateChanges changes, AuditTaskContext context, File scratch) {
        this.bucket = bucket;
        this.changes = changes;
        this.context = context;
        this.scratch = scratch;
    }

    /** Queues the writes. */
    void repairSetsOf(List<Candidate> users) {
        List<String> inFull = new ArrayList<>();
        List<PartialCheck> batch = new ArrayList<>();
        long reads = 0;
        for (Candidate user : users) {
            String owner = RedisKeys.EventSetKey.ownerFor(user.entity().id());
            if (ownersOfSharedSets.contains(owner)) {
                continue;
            }
            List<EventSetSize> sizes = firstOf(sizesOf(owner));
            if (sizes.size() == MAX_READS_PER_BATCH
                    || sizes.stream().anyMatch(size -> RedisKeys.EventSetKey.isShared(size.setKey()))) {
                ownersOfSharedSets.add(owner);
                inFull.add(owner);
            } else if (owner.equals(user.entity().id())) {
                boolean partial = lacksOnlyNewHistory(user) && !changes.hasFutureEventInBase(owner);
                List<EventSetMember> changed = partial ? firstOf(changes.eventSetMembersOf(owner)) : List.of();
                if (partial && changed.size() < MAX_READS_PER_BATCH) {
                    batch.add(new PartialCheck(owner, sizes, changed));
                    reads += sizes.size() + changed.size();
                } else {
                    inFull.add(owner);
                }
            }
            if (reads >= MAX_READS_PER_BATCH) {
                inFull.addAll(repairChangedMembers(batch));
                batch.clear();
                reads = 0;
            }
        }
        inFull.addAll(repairChangedMembers(batch));
        repairInFull(inFull);
    }

    private Iterator<EventSetSize> sizesOf(String owner) {
        return PeekingIterator.mapping(
                bucket.state().table().scan(EventSetSize.prefixOf(owner)),
                entry -> EventSetSize.read(entry.key(), entry.presentValue()));
    }

    private boolean lacksOnlyNewHistory(Candidate user) {
        StoredSnapshotHead head = user.head();
        // Beside data-processor, batch jobs write snapshots but leave existing sets as they are.
        if (head == null || !changes.hasBase() || context.config.fence().besideDataProcessor()) {
            return false;
        }
        // The stored sizes count the expired members too.
        if (context.config
                .retention()
                .hasExpiredMembers(
                        user.state()::firstEventTime, context.config.fence().clock())) {
            return false;
        }
        // An event may have reached a set, and then been deleted before any snapshot counted it.
        if (bucket.state().hasLoserAfter(user.entity(), head.asOfTime())) {
            return false;
        }
        return head.eventsDigest() == user.state().eventsDigest()
                || head.eventsDigest() == changes.eventsDigestInBase(user.entity(), context.config.catalog());
    }

    /** Returns the owners whose sets differ in more than the changed members, and which it has therefore left alone. */
    private List<String> repairChangedMembers(List<PartialCheck> batch) {
        Iterator<Long> storedSizes = context.reader
                .readSortedSetSizes(batch.stream()
                        .flatMap(check -> check.sizes().stream())
                        .map(EventSetSize::setKey)
                        .toList())
                .iterator();
        Iterator<OptionalDouble> storedScores = context.reader
                .readScores(batch.stream()
                        .flatMap(check -> check.changed().stream())
                        .toList())
                .iterator();
        List<String> unexplained = new ArrayList<>();
        for (PartialCheck check : batch) {
            Map<String, List<EventSetMember>> wrongBySet = new HashMap<>();
            Map<String, Long> growthBySet = new HashMap<>();
            for (EventSetMember changed : check.changed()) {
                EventSetMember member = context.config
                        .retention()
                        .served(changed, context.config.fence().clock());
                OptionalDouble stored = storedScores.next();
                Long score = member.score();
                if (!stored.equals(score == null ? OptionalDouble.empty() : OptionalDouble.of(score.doubleValue()))) {
                    wrongBySet
                            .computeIfAbsent(member.key(), key -> new ArrayList<>())
                            .add(member);
                    growthBySet.merge(
                            member.key(), (score == null ? 0L : 1L) - (stored.isPresent() ? 1 : 0), Long::sum);
                }
            }
            boolean addsUp = true;
            for (EventSetSize size : check.sizes()) {
                long stored = storedSizes.next();
                addsUp &= stored != RedisReader.WRONG_TYPE
                        && stored + growthBySet.getOrDefault(size.setKey(), 0L) == size.members();
            }
            if (addsUp) {
                check.sizes().forEach(set -> write(set.setKey(), wrongBySet.getOrDefault(set.setKey(), List.of())));
            } else {
                unexplained.add(check.owner());
            }
        }
        return unexplained;
    }

    private void write(String key, List<EventSetMember> wrong) {
        if (wrong.isEmpty()) {
            context.findings.count(RedisKeyKind.EVENT_SETS, KeyVerdict.MATCHING);
            return;
        }
        var mismatch =
                new AuditFindings.Example(RedisKeyKind.EVENT_SETS, KeyVerdict.DIFFERENT, key, "it is behind history");
        context.writerFor(Action.REPAIR)
                .writeEventSet(wrong.iterator(), outcome -> context.recordMismatch(mismatch, outcome));
    }

    /** Takes the members from the events, because only those tell which user's snapshot fences a shared set. */
    private void repairInFull(List<String> owners) {
        Iterator<EventSetMember> members = PeekingIterator.flatMapping(
                PeekingIterator.flatMapping(owners.iterator(), bucket.events()::ofEventSetOwner),
                event -> event.members().iterator());
        try (EventSetMemberAggregation aggregation = new EventSetMemberAggregation(scratch)) {
            Iterator<Iterator<EventSetMember>> sets = aggregation.groupBySet(members);
            while (sets.hasNext()) {
                List<List<EventSetMember>> batch = new ArrayList<>();
                for (long reads = 0; reads < MAX_READS_PER_BATCH && sets.hasNext(); ) {
                    List<EventSetMember> set = new ArrayList<>();
                    sets.next().forEachRemaining(set::add);
                    batch.add(set);
                    reads += set.size();
                }
                new EventSetCheck().check(batch, context);
            }
        }
    }

    private static <T> List<T> firstOf(Iterator<T> all) {
        List<T> first = new ArrayList<>();
        while (first.size() < MAX_READS_PER_BATCH && all.hasNext()) {
            first.add(all.next());
        }
        return first;
    }
}
