package dev.openrec.backfill.audit;

import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.MutationVersion;
import dev.openrec.core.snapshot.SnapshotEventCountDiff;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds which of the in-flight mutations had been applied when a stored snapshot was made. Both engines apply the
 * lines of one history file in order, so the applied mutations are a prefix of each file. A combination of
 * prefixes is a candidate only if it gives the snapshot's number of events in each period, which usually leaves
 * one candidate.
 */
final class InFlightMutationMatcher {
    private static final long MAX_STEPS = 2_000_000;
    private static final int NO_PERIOD = -1;

    enum Result {
        FOUND,
        /** No combination of prefixes gives the snapshot. */
        NOT_FOUND,
        /** The search reached its limit of steps or candidates. */
        TOO_MANY
    }

    /**
     * Returns whether a candidate gives the snapshot. A candidate comes as the change that it makes to the entity's
     * events.
     */
    interface CandidateTest {
        boolean accept(List<Event> retracted, List<Event> added) throws IOException;
    }

    /**
     * One version of an event. {@code order} is null before the event's first version. {@code event} is null if this
     * version is a delete, or does not name the entity.
     */
    private record EventVersion(
            @Nullable MutationVersion order, @Nullable Event event, int period) {}

    private record FileLine(int identity, EventVersion version, long lineNumber) {}

    private final EntityRef entity;
    private final SnapshotEventCountDiff countDiff;
    private final Map<Long, Integer> periods = new HashMap<>();
    private final List<EventVersion> before = new ArrayList<>();
    private final List<EventVersion> current;
    private final List<List<FileLine>> files;

    /** For each period, how many more events the current candidate needs to match the snapshot. */
    private final long[] lacking;

    /** By file and period, the most events that this file and the later ones can add or retract. */
    private final int[][] canAdd;

    private final int[][] canRetract;
    private long stepsLeft = MAX_STEPS;
    private long candidatesLeft;

    InFlightMutationMatcher(
            EntityRef entity, InFlightMutations inFlight, SnapshotEventCountDiff countDiff, AsOfTime now) {
        this.entity = entity;
        this.countDiff = countDiff;
        Map<Integer, List<FileLine>> byFile = new TreeMap<>();
        List<List<EventVersion>> versions = new ArrayList<>();
        for (InFlightMutations.IdentityChanges identity : inFlight.identities()) {
            List<EventVersion> ofIdentity = identity.versions().stream()
                    .map(message -> versionOf(message.mutation(), now))
                    .toList();
            int first = ofIdentity.size() - identity.lines().size();
            for (int i = 0; i < identity.lines().size(); i++) {
                InFlightMutations.NewLine line = identity.lines().get(i);
                byFile.computeIfAbsent(line.file(), absent -> new ArrayList<>())
                        .add(new FileLine(before.size(), ofIdentity.get(first + i), line.number()));
            }
            versions.add(ofIdentity);
            before.add(first == 0 ? new EventVersion(null, null, NO_PERIOD) : asCounted(ofIdentity.get(0)));
        }
        this.current = new ArrayList<>(before);
        this.files = List.copyOf(byFile.values());
        this.lacking = new long[periods.size()];
        periods.forEach(
                (period, index) -> lacking[index] = countDiff.surplusIn(period).orElseThrow());
        this.canAdd = new int[files.size() + 1][periods.size()];
        this.canRetract = new int[files.size() + 1][periods.size()];
        for (int file = files.size() - 1; file >= 0; file--) {
            files.get(file).sort(Comparator.comparingLong(FileLine::lineNumber));
            canAdd[file] = canAdd[file + 1].clone();
            canRetract[file] = canRetract[file + 1].clone();
            for (FileLine line : files.get(file)) {
                increment(canAdd[file], line.version());
                for (EventVersion older : versions.get(line.identity())) {
                    if (supersedes(line.version(), older)) {
                        increment(canRetract[file], older);
                    }
                }
            }
        }
    }

    Result run(long maxCandidates, CandidateTest candidates) throws IOException {
        // No candidate can fix a period that no mutation touches. One is still tested, to report what else differs.
        boolean cannotMatch = countDiff.differsOutside(periods.keySet());
        candidatesLeft = cannotMatch ? 1 : maxCandidates;
        Result result = search(0, candidates);
        return cannotMatch && result == Result.TOO_MANY ? Result.NOT_FOUND : result;
    }

    /** Tries each prefix of this file, combined with every prefix of each later file. */
    private Result search(int file, CandidateTest candidates) throws IOException {
        if (stepsLeft-- <= 0) {
            return Result.TOO_MANY;
        }
        if (!canFitCounts(file)) {
            return Result.NOT_FOUND;
        }
        if (file == files.size()) {
            return testCandidate(candidates);
        }
        Deque<FileLine> undo = new ArrayDeque<>();
        Result result = search(file + 1, candidates);
        for (Iterator<FileLine> lines = files.get(file).iterator(); result == Result.NOT_FOUND && lines.hasNext(); ) {
            FileLine line = lines.next();
            if (supersedes(line.version(), current.get(line.identity()))) {
                undo.push(new FileLine(line.identity(), makeCurrent(line.identity(), line.version()), 0));
                result = search(file + 1, candidates);
            }
        }
        undo.forEach(line -> makeCurrent(line.identity(), line.version()));
        return result;
    }

    private boolean canFitCounts(int file) {
        for (int period = 0; period < lacking.length; period++) {
            if (lacking[period] > canAdd[file][period] || -lacking[period] > canRetract[file][period]) {
                return false;
            }
        }
        return true;
    }

    private Result testCandidate(CandidateTest candidates) throws IOException {
        if (candidatesLeft-- <= 0) {
            return Result.TOO_MANY;
        }
        List<Event> retracted = new ArrayList<>();
        List<Event> added = new ArrayList<>();
        for (int identity = 0; identity < current.size(); identity++) {
            if (supersedes(current.get(identity), before.get(identity))) {
                Stream.ofNullable(before.get(identity).event()).forEach(retracted::add);
                Stream.ofNullable(current.get(identity).event()).forEach(added::add);
            }
        }
        return candidates.accept(retracted, added) ? Result.FOUND : Result.NOT_FOUND;
    }

    /** Makes this the identity's current version, and returns the version that it replaces. */
    private EventVersion makeCurrent(int identity, EventVersion version) {
        EventVersion replaced = current.set(identity, version);
        if (replaced.period() != NO_PERIOD) {
            lacking[replaced.period()]++;
        }
        if (version.period() != NO_PERIOD) {
            lacking[version.period()]--;
        }
        return replaced;
    }

    private EventVersion versionOf(Mutation mutation, AsOfTime now) {
        Event event = ((Mutation.OfEvent) mutation).event();
        if (mutation.version().deleted() || !EntityRef.namedBy(event).contains(entity)) {
            return new EventVersion(mutation.version(), null, NO_PERIOD);
        }
        long period = countDiff.periodOf(event.time());
        boolean constrained =
                now.counts(event.time()) && countDiff.surplusIn(period).isPresent();
        return new EventVersion(
                mutation.version(),
                event,
                constrained ? periods.computeIfAbsent(period, absent -> periods.size()) : NO_PERIOD);
    }

    /**
     * Leaves an earlier winner out of the period counts if it lies after the snapshot's time, as the count difference
     * does.
     */
    private EventVersion asCounted(EventVersion earlier) {
        Event event = earlier.event();
        return event == null || countDiff.covers(event.time())
                ? earlier
                : new EventVersion(earlier.order(), event, NO_PERIOD);
    }

    private static boolean supersedes(EventVersion version, EventVersion other) {
        return version.order() != null
                && (other.order() == null || version.order().supersedes(other.order()));
    }

    private static void increment(int[] byPeriod, EventVersion version) {
        if (version.period() != NO_PERIOD) {
            byPeriod[version.period()]++;
        }
    }
}
