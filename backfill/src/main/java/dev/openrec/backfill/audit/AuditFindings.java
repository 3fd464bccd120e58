package dev.openrec.backfill.audit;

import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.core.snapshot.SnapshotDifference;
import dev.openrec.history.files.FileLocation;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The counts and examples that checking some keys has produced. Its size is bounded, however many keys there are.
 */
public final class AuditFindings implements Serializable {
    private static final int MAX_EXAMPLES_PER_VERDICT = 10;
    private static final int MAX_FEATURES = 1000;
    private static final int MAX_RECHECKS_PER_KIND = 200_000;

    /** One key that does not match history, and how it differs. */
    public record Example(RedisKeyKind kind, KeyVerdict verdict, String key, String detail) implements Serializable {}

    /** A feature that is wrong in some snapshots, with the key and values of one of those snapshots. */
    public record WrongFeature(String name, long snapshots, String key, String stored, String expected)
            implements Serializable {
        WrongFeature plus(WrongFeature other) {
            return new WrongFeature(name, snapshots + other.snapshots, key, stored, expected);
        }
    }

    public enum Counter {
        /** Faulty keys that the fence protects, because a stream has written them since its last checkpoint. */
        LEFT_TO_STREAM,
        /** Keys of another Redis type where a sorted set belongs. */
        WRONG_TYPE,
        /** Members that history does not name, in sets that history does name. */
        EXTRA_MEMBERS,
        /** Snapshots that were deleted, since their entities have been idle for their retention period. */
        EXPIRED_SNAPSHOTS,
        PRUNABLE_KEYS,
        PRUNABLE_MEMBERS,
        /** Messages that were made from extra keys and members. */
        SAVED,
        /** Extra users, items and members from which no valid message can be made. */
        UNSAVED
    }

    /** Why a key is checked a second time while a stream runs. */
    enum RecheckReason {
        /** The first pass found the key newer than its history, and so could not compare it. */
        NEWER,
        /** The stream may have overwritten the repair. */
        REPAIRED
    }

    /** The faulty keys that were repaired, or that the fence would allow to be. The rest are left to a live job. */
    final Map<RedisKeyKind, Long> repairable = new EnumMap<>(RedisKeyKind.class);

    final Map<SnapshotStaleReason, Long> stale = new EnumMap<>(SnapshotStaleReason.class);
    final Set<String> idsSeen = new HashSet<>();
    final List<FileLocation> extraFiles = new ArrayList<>();
    final Map<RedisKeyKind, Map<String, RecheckReason>> toRecheck = new EnumMap<>(RedisKeyKind.class);

    private final Map<Counter, Long> counters = new EnumMap<>(Counter.class);
    private final Map<RedisKeyKind, Map<KeyVerdict, Long>> counts = new EnumMap<>(RedisKeyKind.class);
    private final List<Example> examples = new ArrayList<>();
    private final Map<String, WrongFeature> features = new LinkedHashMap<>();

    public long of(RedisKeyKind kind, KeyVerdict verdict) {
        return counts.getOrDefault(kind, Map.of()).getOrDefault(verdict, 0L);
    }

    public long of(KeyVerdict verdict) {
        return Stream.of(RedisKeyKind.values())
                .mapToLong(kind -> of(kind, verdict))
                .sum();
    }

    public long of(Counter counter) {
        return counters.getOrDefault(counter, 0L);
    }

    public long keys() {
        return Stream.of(KeyVerdict.values()).mapToLong(this::of).sum();
    }

    public long faults() {
        return of(KeyVerdict.DIFFERENT) + of(KeyVerdict.MISSING);
    }

    public long repairable(RedisKeyKind kind) {
        return repairable.getOrDefault(kind, 0L);
    }

    public long repairable() {
        return Stream.of(RedisKeyKind.values()).mapToLong(this::repairable).sum();
    }

    public long leftToDataProcessor() {
        return faults() - repairable() - of(Counter.LEFT_TO_STREAM);
    }

    public long stale(SnapshotStaleReason reason) {
        return stale.getOrDefault(reason, 0L);
    }

    public List<Example> examples() {
        return examples.stream()
                .sorted(Comparator.comparing(Example::verdict)
                        .thenComparing(Example::kind)
                        .thenComparing(Example::key))
                .toList();
    }

    /** Returns the wrong features, those that are wrong in the most snapshots first. */
    public List<WrongFeature> worstFeatures() {
        return features.values().stream()
                .sorted(Comparator.comparingLong(WrongFeature::snapshots).reversed())
                .toList();
    }

    void count(RedisKeyKind kind, KeyVerdict verdict) {
        count(kind, verdict, 1);
    }

    void add(Counter counter, long amount) {
        counters.merge(counter, amount, Long::sum);
    }

    void add(Example example) {
        if (of(example.kind(), example.verdict()) < MAX_EXAMPLES_PER_VERDICT) {
            examples.add(example);
        }
        count(example.kind(), example.verdict());
    }

    void add(String key, SnapshotDifference difference) {
        add(new WrongFeature(difference.name(), 1, key, difference.stored(), difference.expected()));
    }

    void listToRecheck(RedisKeyKind kind, String key, RecheckReason reason) {
        Map<String, RecheckReason> keys = toRecheck.computeIfAbsent(kind, absent -> new HashMap<>());
        if (keys.size() < MAX_RECHECKS_PER_KIND) {
            keys.put(key, reason);
        }
    }

    /** Records a correction, which cancels the first pass's verdict when these findings are added to that pass's. */
    void recheckedAsMatching(RedisKeyKind kind, RecheckReason reason) {
        if (reason == RecheckReason.NEWER) {
            count(kind, KeyVerdict.NEWER, -1);
            count(kind, KeyVerdict.MATCHING);
        }
    }

    /** Like {@link #recheckedAsMatching}, for a key that has turned out to be faulty. */
    void recheckedAsFault(Example fault, RecheckReason reason) {
        add(Counter.LEFT_TO_STREAM, 1);
        if (reason == RecheckReason.NEWER) {
            count(fault.kind(), KeyVerdict.NEWER, -1);
            add(fault);
        } else {
            repairable.merge(fault.kind(), -1L, Long::sum);
        }
    }

    void addAll(List<AuditFindings> tasks) {
        for (AuditFindings other : tasks) {
            for (Example example : other.examples) {
                long kept = examples.stream()
                        .filter(held -> held.kind() == example.kind() && held.verdict() == example.verdict())
                        .count();
                if (kept < MAX_EXAMPLES_PER_VERDICT) {
                    examples.add(example);
                }
            }
            other.counts.forEach((kind, verdicts) -> verdicts.forEach((verdict, keys) -> count(kind, verdict, keys)));
            other.repairable.forEach((kind, keys) -> repairable.merge(kind, keys, Long::sum));
            other.stale.forEach((reason, keys) -> stale.merge(reason, keys, Long::sum));
            other.features.values().forEach(this::add);
            idsSeen.addAll(other.idsSeen);
            extraFiles.addAll(other.extraFiles);
            other.toRecheck.forEach((kind, keys) -> keys.forEach((key, reason) -> listToRecheck(kind, key, reason)));
            other.counters.forEach(this::add);
        }
    }

    private void count(RedisKeyKind kind, KeyVerdict verdict, long keys) {
        counts.computeIfAbsent(kind, absent -> new EnumMap<>(KeyVerdict.class)).merge(verdict, keys, Long::sum);
    }

    private void add(WrongFeature feature) {
        if (features.size() < MAX_FEATURES || features.containsKey(feature.name())) {
            features.merge(feature.name(), feature, WrongFeature::plus);
        }
    }
}
