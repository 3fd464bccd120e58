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

/** What some keys came to. Its size has a bound that does not depend on their number. */
public final class AuditFindings implements Serializable {
    private static final int MAX_EXAMPLES_PER_VERDICT = 10;
    private static final int MAX_FEATURES = 1000;
    private static final int MAX_RECHECKS_PER_KIND = 200_000;

    /** One key, and what is the matter with it. */
    public record Example(RedisKeyKind kind, KeyVerdict verdict, String key, String detail) implements Serializable {}

    /** A feature that is wrong in some snapshots, with one of them. */
    public record WrongFeature(String name, long snapshots, String key, String stored, String expected)
            implements Serializable {}

    /** Faults that the fence lets be mended, or that were. The others are left to the stream or to another job. */
    final Map<RedisKeyKind, Long> repairable = new EnumMap<>(RedisKeyKind.class);

    final Map<SnapshotStaleReason, Long> stale = new EnumMap<>(SnapshotStaleReason.class);
    final Set<String> idsSeen = new HashSet<>();
    final List<FileLocation> extraFiles = new ArrayList<>();
    final Map<RedisKeyKind, Map<String, RecheckReason>> toRecheck = new EnumMap<>(RedisKeyKind.class);
    long leftToStream;
    long wrongType;
    long extraMembers;
    long prunableKeys;
    long prunableMembers;
    long saved;
    long unsaved;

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
        return faults() - repairable() - leftToStream;
    }

    /** Faults in keys that a stream has written since its last checkpoint, and that the fence therefore protects. */
    public long leftToStream() {
        return leftToStream;
    }

    /** Keys of another Redis type where a sorted set belongs. */
    public long wrongType() {
        return wrongType;
    }

    public long stale(SnapshotStaleReason reason) {
        return stale.getOrDefault(reason, 0L);
    }

    /** Members that history does not name, of sets that it does. */
    public long extraMembers() {
        return extraMembers;
    }

    public long prunableKeys() {
        return prunableKeys;
    }

    public long prunableMembers() {
        return prunableMembers;
    }

    /** Messages made from extra keys and members. */
    public long saved() {
        return saved;
    }

    /** Extra users, items and members that no message can stand for. */
    public long unsaved() {
        return unsaved;
    }

    public List<Example> examples() {
        return examples.stream()
                .sorted(Comparator.comparing(Example::verdict)
                        .thenComparing(Example::kind)
                        .thenComparing(Example::key))
                .toList();
    }

    /** The most often wrong first. */
    public List<WrongFeature> worstFeatures() {
        return features.values().stream()
                .sorted(Comparator.comparingLong(WrongFeature::snapshots).reversed())
                .toList();
    }

    void count(RedisKeyKind kind, KeyVerdict verdict) {
        count(kind, verdict, 1);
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

    /** Corrects what the first pass counted, once these findings are added to its own. */
    void recheckedAsMatching(RedisKeyKind kind, RecheckReason reason) {
        if (reason == RecheckReason.NEWER) {
            count(kind, KeyVerdict.NEWER, -1);
            count(kind, KeyVerdict.MATCHING);
        }
    }

    /** As {@link #recheckedAsMatching}, for a key at fault. */
    void recheckedAsFault(Example fault, RecheckReason reason) {
        leftToStream++;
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
                if (examples.stream()
                                .filter(held -> held.kind() == example.kind() && held.verdict() == example.verdict())
                                .count()
                        < MAX_EXAMPLES_PER_VERDICT) {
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
            leftToStream += other.leftToStream;
            wrongType += other.wrongType;
            extraMembers += other.extraMembers;
            prunableKeys += other.prunableKeys;
            prunableMembers += other.prunableMembers;
            saved += other.saved;
            unsaved += other.unsaved;
        }
    }

    private void count(RedisKeyKind kind, KeyVerdict verdict, long keys) {
        counts.computeIfAbsent(kind, absent -> new EnumMap<>(KeyVerdict.class)).merge(verdict, keys, Long::sum);
    }

    private void add(WrongFeature feature) {
        if (features.size() < MAX_FEATURES || features.containsKey(feature.name())) {
            features.merge(
                    feature.name(),
                    feature,
                    (first, next) -> new WrongFeature(
                            first.name(),
                            first.snapshots() + next.snapshots(),
                            first.key(),
                            first.stored(),
                            first.expected()));
        }
    }
}
