package dev.openrec.backfill.audit;

import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.EventSetMember;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.serving.RevisionFence;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.core.snapshot.SnapshotDifference;
import dev.openrec.core.snapshot.SnapshotEventCountDiff;
import dev.openrec.core.snapshot.StoredSnapshot;
import dev.openrec.history.files.KeyValueFile;
import dev.openrec.rebuild.recompute.EntityEvents;
import dev.openrec.rebuild.recompute.RecomputedServingData;
import dev.openrec.rebuild.recompute.RereadableEntityEvents;
import dev.openrec.rebuild.recompute.ResolvedProfile;
import dev.openrec.rebuild.recompute.SceneItems;
import dev.openrec.rebuild.recompute.ServedKeyFilter;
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
 * Judges a key as it was read while a stream was writing. The value must follow from the earlier listing of history and
 * some of the mutations that were in flight. A key that cannot be judged keeps the first pass's verdict. Nothing is
 * written, and Redis is not asked again.
 *
 * @param fence its revision is the mark up to which history has the in-flight mutations
 */
record LiveKeyComparator(
        RedisKeyKind kind,
        KeyValueFile<ObservedRedisValue> observations,
        KeyValueFile<InFlightMutations> inFlight,
        RevisionFence fence,
        Catalog catalog,
        NewItemsRule newItems)
        implements ServedKeyFilter {
    /** For one snapshot, no more than so many parts are tried, and only the least once so many events were folded. */
    private static final long MAX_CANDIDATES = 2_000;

    private static final long MIN_CANDIDATES = 16;
    private static final long MAX_FOLDED_EVENTS = 20_000_000;

    /** One key, and where its verdict goes. */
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
        void judge(T earlier, LiveKey subject) throws IOException;
    }

    @Override
    public boolean accepts(String key, @Nullable Entity owner) {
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
                        task(
                                profile -> RedisKeys.profile(
                                        profile.mutation().type(),
                                        profile.mutation().identity()),
                                this::compareProfile));
            case NEW_ITEMS ->
                earlier.eachScene(
                        step, this, task(scene -> RedisKeys.newItems(scene.name()), this::compareNewItemsSet));
            case EVENT_SETS ->
                earlier.eachEventSet(
                        step,
                        this,
                        AuditTaskConfig.onWholeSets(task(set -> set.get(0).key(), this::compareEventSet)));
            case SNAPSHOTS ->
                earlier.eachEntity(
                        step, this, task(activity -> RedisKeys.snapshot(activity.entity()), this::compareSnapshot));
        };
    }

    private <T> PartitionTask<T, AuditFindings> task(KeyOf<T> keyOf, Comparison<T> judge) {
        return partition -> {
            AuditFindings findings = new AuditFindings();
            try (var stored = observations.open();
                    var mutations = inFlight.open()) {
                while (partition.hasNext()) {
                    T earlier = partition.next();
                    String key = keyOf.apply(earlier);
                    judge.judge(
                            earlier,
                            new LiveKey(
                                    kind,
                                    key,
                                    stored.get(key).orElseThrow(),
                                    mutations.get(key).orElse(InFlightMutations.NONE),
                                    findings));
                }
            }
            return findings;
        };
    }

    /** The {@code mutation:} key says which of the versions the entity must be. */
    private void compareProfile(ResolvedProfile earlier, LiveKey subject) {
        RedisReader.StringValue version = subject.stored().string(0);
        if (!version.text().equals(subject.stored().string(2).text())) {
            return;
        }
        List<Optional<AuditFindings.Example>> faults = Stream.concat(
                        Stream.of(earlier.winner()), subject.inFlight().versions())
                .filter(message -> !version.exists()
                        || RedisKeys.versionText(message.mutation().version()).equals(version.text()))
                .map(message -> ProfileCheck.faultIn(
                        kind,
                        new ResolvedProfile(message, Set.of()),
                        subject.stored().string(1),
                        version))
                .toList();
        if (faults.contains(Optional.empty())) {
            subject.reportMatch();
        } else if (!faults.isEmpty()) {
            subject.reportFault(faults.get(0).orElseThrow());
        }
    }

    /** A member that an in-flight mutation names is about to be written again, and is not judged. */
    private void compareEventSet(List<EventSetMember> earlier, LiveKey subject) {
        Set<String> changing = subject.inFlight()
                .versions()
                .flatMap(message -> EventSetMember.namedBy(((Mutation.OfEvent) message.mutation()).event()).stream())
                .filter(member -> member.key().equals(subject.key()))
                .map(EventSetMember::member)
                .collect(Collectors.toSet());
        EventSetCheck.Comparison comparison = EventSetCheck.Comparison.of(
                subject.key(),
                earlier.stream()
                        .filter(member -> !changing.contains(member.member()))
                        .toList(),
                subject.stored().members());
        if (comparison.wrong().isEmpty() && !subject.stored().wrongType()) {
            subject.reportMatch();
        } else {
            subject.reportFault(comparison.example());
        }
    }

    /** An in-flight item may have the place of any of its versions, and may have moved one other item in or out. */
    private void compareNewItemsSet(SceneItems scene, LiveKey subject) {
        RedisReader.SortedSetValue stored = subject.stored().members();
        Map<String, List<Mutation.OfProfile>> changing = subject.inFlight()
                .versions()
                .map(message -> (Mutation.OfProfile) message.mutation())
                .collect(Collectors.groupingBy(Mutation::identity));
        NewItemsSetCheck.Comparison comparison = NewItemsSetCheck.Comparison.of(scene, stored, newItems);
        List<NewItemsSetCheck.MisplacedItem> misplaced = comparison.misplaced().stream()
                .filter(one -> changing.getOrDefault(one.id(), List.of()).stream()
                        .noneMatch(version -> explains(version, scene, one.stored(), one.expected())))
                .toList();
        List<String> faults = new ArrayList<>();
        NewItemsSetCheck.unexplained(scene, misplaced, changing.size(), changing.size(), newItems)
                .forEach(one -> faults.add(one.detail()));
        for (String id : comparison.unnamed()) {
            List<Mutation.OfProfile> versions = changing.getOrDefault(id, List.of());
            Double score = stored.scores().get(id);
            if (!versions.isEmpty() && versions.stream().noneMatch(version -> explains(version, scene, score, null))) {
                faults.add(MismatchDescriptions.ofMember(
                        id, score, versions.get(versions.size() - 1).pubTime()));
            }
        }
        if (faults.isEmpty() && !stored.wrongType()) {
            subject.reportMatch();
        } else {
            subject.reportFault(MismatchDescriptions.ofSet(kind, subject.key(), stored, faults));
        }
    }

    /** A score is null where the item is absent. One that has become older may have fallen out of the set. */
    private static boolean explains(
            Mutation.OfProfile version, SceneItems scene, @Nullable Double stored, @Nullable Double earlier) {
        boolean inScene = scene.name().equals(NewItemsRule.sceneOf(version));
        return stored == null
                ? !inScene || earlier == null || version.pubTime() < earlier
                : inScene && version.pubTime() == stored;
    }

    private void compareSnapshot(EntityEvents earlier, LiveKey subject) throws IOException {
        RedisReader.StringValue value = subject.stored().string(0);
        StoredSnapshot stored = SnapshotCheck.parse(value, fence).orElse(null);
        if (stored == null) {
            subject.reportFault(SnapshotCheck.example(
                    subject.key(),
                    value.exists() ? SnapshotStaleReason.DAMAGED : SnapshotStaleReason.MISSING,
                    List.of()));
        } else if (StoredSnapshot.revisionIn(value.bytes()).orElse(Long.MAX_VALUE) <= fence.revision()) {
            try (RereadableEntityEvents events = new RereadableEntityEvents(earlier)) {
                compare(stored, earlier.entity(), events, subject);
            }
        }
    }

    private void compare(StoredSnapshot stored, Entity entity, RereadableEntityEvents events, LiveKey subject)
            throws IOException {
        Snapshot base = events.withChanges(List.of(), List.of())
                .snapshot(catalog, new EntityEvents.SnapshotSpec(new AsOf.Fixed(stored.asOfTime()), stored.tiling()));
        List<List<SnapshotDifference>> misses = new ArrayList<>();
        AppliedMutationSearch.Result result = new AppliedMutationSearch(
                        entity, subject.inFlight(), new SnapshotEventCountDiff(stored, base), now())
                .run(
                        Math.max(
                                MIN_CANDIDATES,
                                Math.min(MAX_CANDIDATES, MAX_FOLDED_EVENTS / (events.eventCount() + 1))),
                        (retracted, added) -> {
                            misses.add(differences(stored, events.withChanges(retracted, added)));
                            return misses.get(misses.size() - 1).isEmpty();
                        });
        if (result == AppliedMutationSearch.Result.FOUND) {
            subject.reportMatch();
        } else if (result == AppliedMutationSearch.Result.NOT_FOUND) {
            List<SnapshotDifference> fewest = misses.isEmpty()
                    ? differences(stored, events.withChanges(List.of(), List.of()))
                    : Collections.min(misses, Comparator.comparingInt(List::size));
            subject.reportFault(SnapshotCheck.example(subject.key(), SnapshotStaleReason.BEHIND_HISTORY, fewest));
            if (subject.stored().reason() == RecheckReason.NEWER) {
                fewest.forEach(difference -> subject.findings().add(subject.key(), difference));
            }
        }
    }

    private List<SnapshotDifference> differences(StoredSnapshot stored, EntityEvents activity) {
        return stored.differencesFrom(activity.snapshot(catalog, SnapshotCheck.ownView(stored, activity, now())));
    }

    private AsOf now() {
        return new AsOf.Now(fence.clock());
    }
}
