package dev.openrec.backfill.audit;

import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.Fence;
import dev.openrec.core.serving.KeyKind;
import dev.openrec.core.serving.Keys;
import dev.openrec.core.serving.NewItems;
import dev.openrec.core.serving.SetMember;
import dev.openrec.core.snapshot.Difference;
import dev.openrec.core.snapshot.EventSurplus;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.core.snapshot.StoredSnapshot;
import dev.openrec.rebuild.Activity;
import dev.openrec.rebuild.ActivityCopy;
import dev.openrec.rebuild.Profile;
import dev.openrec.rebuild.Recomputed;
import dev.openrec.rebuild.Scene;
import dev.openrec.rebuild.Selection;
import dev.openrec.rebuild.Task;
import dev.openrec.stores.files.KeyedFile;
import dev.openrec.stores.redis.RedisReader;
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
record BusyCheck(
        KeyKind kind,
        KeyedFile<Observation> observations,
        KeyedFile<InFlight> inFlight,
        Fence fence,
        Catalog catalog,
        NewItems newItems)
        implements Selection {
    /** For one snapshot, no more than so many parts are tried, and only the least once so many events were folded. */
    private static final long MOST_CANDIDATES = 2_000;

    private static final long LEAST_CANDIDATES = 16;
    private static final long MOST_FOLDED_EVENTS = 20_000_000;

    /** One key, and where its verdict goes. */
    private record Subject(KeyKind kind, String key, Observation stored, InFlight inFlight, Findings findings) {
        void matches() {
            findings.recheckedAsMatching(kind, stored.reason());
        }

        void isAtFault(Findings.Example fault) {
            findings.recheckedAs(fault, stored.reason());
        }
    }

    private interface KeyOf<T> extends Function<T, String>, Serializable {}

    private interface Judge<T> extends Serializable {
        void judge(T earlier, Subject subject) throws IOException;
    }

    @Override
    public boolean takes(String key, @Nullable Entity owner) {
        return observations.has(key);
    }

    List<Findings> run(Recomputed earlier) {
        String step = "Checking busy keys";
        return switch (kind) {
            case ITEMS, USERS ->
                earlier.eachProfile(
                        step,
                        kind == KeyKind.ITEMS ? EntityType.ITEM : EntityType.USER,
                        this,
                        task(
                                profile -> Keys.profile(
                                        profile.mutation().type(),
                                        profile.mutation().identity()),
                                this::profile));
            case NEW_ITEMS -> earlier.eachScene(step, this, task(scene -> Keys.newItems(scene.name()), this::newSet));
            case EVENT_SETS ->
                earlier.eachEventSet(
                        step, this, Audit.onWholeSets(task(set -> set.get(0).key(), this::eventSet)));
            case SNAPSHOTS ->
                earlier.eachEntity(step, this, task(activity -> Keys.snapshot(activity.entity()), this::snapshot));
        };
    }

    private <T> Task<T, Findings> task(KeyOf<T> keyOf, Judge<T> judge) {
        return partition -> {
            Findings findings = new Findings();
            try (var stored = observations.open();
                    var mutations = inFlight.open()) {
                while (partition.hasNext()) {
                    T earlier = partition.next();
                    String key = keyOf.apply(earlier);
                    judge.judge(
                            earlier,
                            new Subject(
                                    kind,
                                    key,
                                    stored.get(key).orElseThrow(),
                                    mutations.get(key).orElse(InFlight.NONE),
                                    findings));
                }
            }
            return findings;
        };
    }

    /** The {@code mutation:} key says which of the versions the entity must be. */
    private void profile(Profile earlier, Subject subject) {
        RedisReader.Value version = subject.stored().string(0);
        if (!version.text().equals(subject.stored().string(2).text())) {
            return;
        }
        List<Optional<Findings.Example>> faults = Stream.concat(
                        Stream.of(earlier.winner()), subject.inFlight().versions())
                .filter(message -> !version.exists()
                        || Keys.versionText(message.mutation().version()).equals(version.text()))
                .map(message -> ProfileCheck.faultIn(
                        kind, new Profile(message, Set.of()), subject.stored().string(1), version))
                .toList();
        if (faults.contains(Optional.empty())) {
            subject.matches();
        } else if (!faults.isEmpty()) {
            subject.isAtFault(faults.get(0).orElseThrow());
        }
    }

    /** A member that an in-flight mutation names is about to be written again, and is not judged. */
    private void eventSet(List<SetMember> earlier, Subject subject) {
        Set<String> changing = subject.inFlight()
                .versions()
                .flatMap(message -> SetMember.namedBy(((Mutation.OfEvent) message.mutation()).event()).stream())
                .filter(member -> member.key().equals(subject.key()))
                .map(SetMember::member)
                .collect(Collectors.toSet());
        EventSetCheck.Comparison comparison = EventSetCheck.Comparison.of(
                subject.key(),
                earlier.stream()
                        .filter(member -> !changing.contains(member.member()))
                        .toList(),
                subject.stored().members());
        if (comparison.wrong().isEmpty() && !subject.stored().wrongType()) {
            subject.matches();
        } else {
            subject.isAtFault(comparison.example());
        }
    }

    /** An in-flight item may have the place of any of its versions, and may have moved one other item in or out. */
    private void newSet(Scene scene, Subject subject) {
        RedisReader.Members stored = subject.stored().members();
        Map<String, List<Mutation.OfProfile>> changing = subject.inFlight()
                .versions()
                .map(message -> (Mutation.OfProfile) message.mutation())
                .collect(Collectors.groupingBy(Mutation::identity));
        NewSetCheck.Comparison comparison = NewSetCheck.Comparison.of(scene, stored, newItems);
        List<NewSetCheck.Misplaced> misplaced = comparison.misplaced().stream()
                .filter(one -> changing.getOrDefault(one.id(), List.of()).stream()
                        .noneMatch(version -> explains(version, scene, one.stored(), one.expected())))
                .toList();
        List<String> faults = new ArrayList<>();
        NewSetCheck.unexcused(scene, misplaced, changing.size(), changing.size(), newItems)
                .forEach(one -> faults.add(one.detail()));
        for (String id : comparison.unnamed()) {
            List<Mutation.OfProfile> versions = changing.getOrDefault(id, List.of());
            Double score = stored.scores().get(id);
            if (!versions.isEmpty() && versions.stream().noneMatch(version -> explains(version, scene, score, null))) {
                faults.add(Details.ofMember(
                        id, score, versions.get(versions.size() - 1).pubTime()));
            }
        }
        if (faults.isEmpty() && !stored.wrongType()) {
            subject.matches();
        } else {
            subject.isAtFault(Details.ofSet(kind, subject.key(), stored, faults));
        }
    }

    /** A score is null where the item is absent. One that has become older may have fallen out of the set. */
    private static boolean explains(
            Mutation.OfProfile version, Scene scene, @Nullable Double stored, @Nullable Double earlier) {
        boolean inScene = scene.name().equals(NewItems.sceneOf(version));
        return stored == null
                ? !inScene || earlier == null || version.pubTime() < earlier
                : inScene && version.pubTime() == stored;
    }

    private void snapshot(Activity earlier, Subject subject) throws IOException {
        RedisReader.Value value = subject.stored().string(0);
        StoredSnapshot stored = SnapshotCheck.parse(value, fence).orElse(null);
        if (stored == null) {
            subject.isAtFault(SnapshotCheck.example(
                    subject.key(), value.exists() ? Staleness.DAMAGED : Staleness.MISSING, List.of()));
        } else if (StoredSnapshot.revisionIn(value.bytes()).orElse(Long.MAX_VALUE) <= fence.revision()) {
            try (ActivityCopy events = new ActivityCopy(earlier)) {
                compare(stored, earlier.entity(), events, subject);
            }
        }
    }

    private void compare(StoredSnapshot stored, Entity entity, ActivityCopy events, Subject subject)
            throws IOException {
        Snapshot base = events.changedBy(List.of(), List.of())
                .snapshot(catalog, new Activity.View(new AsOf.Fixed(stored.asOfTime()), stored.tiling()));
        List<List<Difference>> misses = new ArrayList<>();
        PrefixSearch.Result result = new PrefixSearch(entity, subject.inFlight(), new EventSurplus(stored, base), now())
                .run(
                        Math.max(
                                LEAST_CANDIDATES,
                                Math.min(MOST_CANDIDATES, MOST_FOLDED_EVENTS / (events.eventCount() + 1))),
                        (retracted, added) -> {
                            misses.add(differences(stored, events.changedBy(retracted, added)));
                            return misses.get(misses.size() - 1).isEmpty();
                        });
        if (result == PrefixSearch.Result.FOUND) {
            subject.matches();
        } else if (result == PrefixSearch.Result.NOT_FOUND) {
            List<Difference> fewest = misses.isEmpty()
                    ? differences(stored, events.changedBy(List.of(), List.of()))
                    : Collections.min(misses, Comparator.comparingInt(List::size));
            subject.isAtFault(SnapshotCheck.example(subject.key(), Staleness.BEHIND_HISTORY, fewest));
            if (subject.stored().reason() == Recheck.NEWER) {
                fewest.forEach(difference -> subject.findings().add(subject.key(), difference));
            }
        }
    }

    private List<Difference> differences(StoredSnapshot stored, Activity activity) {
        return stored.differencesFrom(activity.snapshot(catalog, SnapshotCheck.ownView(stored, activity, now())));
    }

    private AsOf now() {
        return new AsOf.Now(fence.clock());
    }
}
