package dev.openrec.backfill.audit;

import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.EventSetMember;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.serving.RedisRevisionFence;
import dev.openrec.core.snapshot.ParsedRedisSnapshot;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.core.snapshot.SnapshotDifference;
import dev.openrec.core.snapshot.SnapshotEventCountDiff;
import dev.openrec.history.files.FileBackedBroadcastMap;
import dev.openrec.history.tables.OwnerSelection;
import dev.openrec.rebuild.recompute.BatchRedisKeyFilter;
import dev.openrec.rebuild.recompute.EntityEvents;
import dev.openrec.rebuild.recompute.NewestItemsOfScene;
import dev.openrec.rebuild.recompute.RecomputedServingData;
import dev.openrec.rebuild.recompute.RereadableEntityEvents;
import dev.openrec.rebuild.recompute.ResolvedProfile;
import dev.openrec.rebuild.spark.PartitionTask;
import dev.openrec.serving.redis.RedisReader;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks values that were read from Redis while a stream was writing. A value is correct if it follows from the
 * earlier listing of history plus some of the in-flight mutations. A key that cannot be decided keeps its verdict
 * from the first pass. This class neither reads nor writes Redis.
 *
 * @param fence its revision is the durable watermark up to which history has the in-flight mutations
 */
record LiveKeyComparator(
        RedisKeyKind kind,
        FileBackedBroadcastMap<ObservedRedisValue> observations,
        FileBackedBroadcastMap<InFlightMutations> inFlight,
        RedisRevisionFence fence,
        Catalog catalog,
        NewItemsRule newItems,
        ExpiryWindow expiry)
        implements BatchRedisKeyFilter {
    /**
     * Limits the search for one snapshot. An entity with many events gets fewer candidates, since each one folds all
     * of its events.
     */
    private static final long MAX_CANDIDATES = 2_000;

    private static final long MIN_CANDIDATES = 16;
    private static final long MAX_FOLDED_EVENTS = 20_000_000;

    /** One key that is being checked, with the findings that receive its verdict. */
    private record LiveKey(
            RedisKeyKind kind,
            String key,
            ObservedRedisValue stored,
            InFlightMutations inFlight,
            AuditFindings findings) {
        void reportMatch() {
            findings.recheckedAsMatching(kind, stored.reason());
        }

        void reportFault(AuditFindings.Example fault) {
            findings.recheckedAsFault(fault, stored.reason());
        }
    }

    private interface KeyOf<T> extends Function<T, String>, Serializable {}

    private interface Comparison<T> extends Serializable {
        void compare(T earlier, LiveKey live) throws IOException;
    }

    @Override
    public OwnerSelection owners() {
        return ownersOf(observations.keys().stream());
    }

    static OwnerSelection ownersOf(Stream<String> keys) {
        return new OwnerSelection.Listed(keys.map(RedisKeys::ownerOf).collect(Collectors.toSet()));
    }

    @Override
    public boolean accepts(String key) {
        return observations.containsKey(key);
    }

    List<AuditFindings> run(RecomputedServingData earlier) {
        String step = "Checking busy keys";
        return switch (kind) {
            case ITEMS, USERS ->
                earlier.eachProfile(
                        step,
                        kind == RedisKeyKind.ITEMS ? EntityType.ITEM : EntityType.USER,
                        this,
                        task(profile -> RedisProfileCheck.keyOf(profile.mutation()), this::compareProfile));
            case NEW_ITEMS ->
                earlier.eachScene(
                        step, this, task(scene -> RedisKeys.newItems(scene.name()), this::compareNewItemsSet));
            case EVENT_SETS ->
                earlier.eachEventSet(
                        step,
                        this,
                        AuditTaskConfig.onWholeSets(task(set -> set.get(0).key(), this::compareEventSet)));
            case SNAPSHOTS -> earlier.eachEntity(step, this, task(RedisSnapshotCheck::keyOf, this::compareSnapshot));
        };
    }

    private <T> PartitionTask<T, AuditFindings> task(KeyOf<T> keyOf, Comparison<T> comparison) {
        return partition -> {
            AuditFindings findings = new AuditFindings();
            try (var stored = observations.open();
                    var mutations = inFlight.open()) {
                while (partition.hasNext()) {
                    T earlier = partition.next();
                    String key = keyOf.apply(earlier);
                    InFlightMutations changes = mutations.get(key).orElse(InFlightMutations.NONE);
                    comparison.compare(
                            earlier, new LiveKey(kind, key, stored.get(key).orElseThrow(), changes, findings));
                }
            }
            return findings;
        };
    }

    /**
     * The version key says which mutation the profile must match. If it changed during the read, the key stays
     * undecided.
     */
    private void compareProfile(ResolvedProfile earlier, LiveKey live) {
        List<RedisReader.StringValue> strings = live.stored().strings();
        RedisReader.StringValue version = strings.get(0);
        if (!version.text().equals(strings.get(2).text())) {
            return;
        }
        List<Optional<AuditFindings.Example>> faults = Stream.concat(
                        Stream.of(earlier.winner()), live.inFlight().versions())
                .filter(message -> !version.exists()
                        || RedisKeys.versionText(message.mutation().version()).equals(version.text()))
                .map(message -> RedisProfileCheck.compare(message, strings.get(1), version))
                .toList();
        if (faults.contains(Optional.empty())) {
            live.reportMatch();
        } else if (!faults.isEmpty()) {
            live.reportFault(faults.get(0).orElseThrow());
        }
    }

    /** Skips the members that an in-flight mutation names, since the stream is about to write them again. */
    private void compareEventSet(List<EventSetMember> earlier, LiveKey live) {
        Set<String> changing = live.inFlight()
                .versions()
                .flatMap(message -> EventSetMember.namedBy(((Mutation.OfEvent) message.mutation()).event()).stream())
                .filter(member -> member.key().equals(live.key()))
                .map(EventSetMember::member)
                .collect(Collectors.toSet());
        List<EventSetMember> unchanged = earlier.stream()
                .filter(member -> !changing.contains(member.member()))
                .toList();
        var comparison =
                EventSetCheck.Comparison.of(live.key(), unchanged, live.stored().set(), expiry);
        if (comparison.wrong().isEmpty() && !live.stored().set().wrongType()) {
            live.reportMatch();
        } else {
            live.reportFault(comparison.mismatch());
        }
    }

    /**
     * An in-flight item may have the score of any of its versions, and may have moved one other item in or out of the
     * set.
     */
    private void compareNewItemsSet(NewestItemsOfScene scene, LiveKey live) {
        RedisReader.SortedSetValue stored = live.stored().set();
        Map<String, List<Mutation.OfProfile>> changing = live.inFlight()
                .versions()
                .map(message -> (Mutation.OfProfile) message.mutation())
                .collect(Collectors.groupingBy(Mutation::identity));
        var comparison = NewItemsSetCheck.Comparison.of(scene, stored.scores(), newItems);
        List<NewItemsSetCheck.MisplacedItem> misplaced = comparison.misplaced().stream()
                .filter(item -> changing.getOrDefault(item.id(), List.of()).stream()
                        .noneMatch(version -> explains(version, scene, item.stored(), item.expected())))
                .toList();
        List<String> faults = new ArrayList<>();
        NewItemsSetCheck.unexplained(misplaced, changing.size(), changing.size(), newItems)
                .forEach(item -> faults.add(item.detail()));
        for (String id : comparison.unnamed()) {
            List<Mutation.OfProfile> versions = changing.getOrDefault(id, List.of());
            Double score = stored.scores().get(id);
            if (!versions.isEmpty() && versions.stream().noneMatch(version -> explains(version, scene, score, null))) {
                faults.add(MismatchDescriptions.ofMember(
                        id, score, versions.get(versions.size() - 1).pubTime()));
            }
        }
        if (faults.isEmpty() && !stored.wrongType()) {
            live.reportMatch();
        } else {
            live.reportFault(MismatchDescriptions.ofSet(kind, live.key(), stored, faults));
        }
    }

    /**
     * Whether this version of an item explains its stored score, or its absence if {@code stored} is null. An item
     * whose {@code pubTime} has moved back may have dropped out of the set.
     */
    private static boolean explains(
            Mutation.OfProfile version, NewestItemsOfScene scene, @Nullable Double stored, @Nullable Double earlier) {
        boolean inScene = scene.name().equals(NewItemsRule.sceneOf(version));
        return stored == null
                ? !inScene || earlier == null || version.pubTime() < earlier
                : inScene && version.pubTime() == stored;
    }

    private void compareSnapshot(EntityEvents earlier, LiveKey live) throws IOException {
        RedisReader.StringValue value = live.stored().strings().get(0);
        ParsedRedisSnapshot stored = RedisSnapshotCheck.parse(value, fence).orElse(null);
        if (!value.exists()
                && expiry.retention().snapshots().containsKey(earlier.entity().kind())) {
            // The stream may have deleted the snapshot after a retraction that is in flight.
            return;
        }
        if (stored == null) {
            live.reportFault(
                    RedisSnapshotCheck.mismatch(live.key(), SnapshotStaleReason.ofUnreadable(value), List.of()));
        } else if (ParsedRedisSnapshot.revisionIn(value.bytes()).orElse(Long.MAX_VALUE) <= fence.revision()) {
            try (RereadableEntityEvents events = new RereadableEntityEvents(earlier)) {
                compare(stored, earlier.entity(), events, live);
            }
        }
    }

    private void compare(ParsedRedisSnapshot stored, EntityRef entity, RereadableEntityEvents events, LiveKey live)
            throws IOException {
        Snapshot base = events.withChanges(List.of(), List.of())
                .snapshot(
                        catalog, new EntityEvents.SnapshotSpec(new AsOfTime.Fixed(stored.asOfTime()), stored.tiling()));
        List<List<SnapshotDifference>> misses = new ArrayList<>();
        long maxCandidates =
                Math.max(MIN_CANDIDATES, Math.min(MAX_CANDIDATES, MAX_FOLDED_EVENTS / (events.eventCount() + 1)));
        var search =
                new InFlightMutationMatcher(entity, live.inFlight(), new SnapshotEventCountDiff(stored, base), now());
        InFlightMutationMatcher.Result result = search.run(maxCandidates, (retracted, added) -> {
            misses.add(differences(stored, events.withChanges(retracted, added)));
            return misses.get(misses.size() - 1).isEmpty();
        });
        if (result == InFlightMutationMatcher.Result.FOUND) {
            live.reportMatch();
        } else if (result == InFlightMutationMatcher.Result.NOT_FOUND) {
            List<SnapshotDifference> fewest = misses.isEmpty()
                    ? differences(stored, events.withChanges(List.of(), List.of()))
                    : Collections.min(misses, Comparator.comparingInt(List::size));
            live.reportFault(RedisSnapshotCheck.mismatch(live.key(), SnapshotStaleReason.BEHIND_HISTORY, fewest));
            if (live.stored().reason() == AuditFindings.RecheckReason.NEWER) {
                fewest.forEach(difference -> live.findings().add(live.key(), difference));
            }
        }
    }

    private List<SnapshotDifference> differences(ParsedRedisSnapshot stored, EntityEvents events) {
        return stored.differencesFrom(events.snapshot(catalog, RedisSnapshotCheck.specOf(stored, events, now())));
    }

    private AsOfTime now() {
        return new AsOfTime.Now(fence.clock());
    }
}
