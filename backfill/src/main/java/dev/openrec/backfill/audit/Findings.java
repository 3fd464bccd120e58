package dev.openrec.backfill.audit;

import dev.openrec.core.serving.KeyKind;
import dev.openrec.core.snapshot.Difference;
import dev.openrec.stores.files.Location;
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
public final class Findings implements Serializable {
    private static final int EXAMPLES_OF_EACH = 10;
    private static final int MOST_FEATURES = 1000;
    private static final int MOST_RECHECKS_OF_EACH = 200_000;

    /** One key, and what is the matter with it. */
    public record Example(KeyKind kind, Verdict verdict, String key, String detail) implements Serializable {}

    /** A feature that is wrong in some snapshots, with one of them. */
    public record WrongFeature(String name, long snapshots, String key, String stored, String expected)
            implements Serializable {}

    /** Faults that the fence lets be mended, or that were. The others are left to the stream or to another job. */
    final Map<KeyKind, Long> repairable = new EnumMap<>(KeyKind.class);

    final Map<Staleness, Long> stale = new EnumMap<>(Staleness.class);
    final Set<String> idsSeen = new HashSet<>();
    final List<Location> extraFiles = new ArrayList<>();
    final Map<KeyKind, Map<String, Recheck>> toRecheck = new EnumMap<>(KeyKind.class);
    long leftToStream;
    long wrongType;
    long extraMembers;
    long prunableKeys;
    long prunableMembers;
    long saved;
    long unsaved;

    private final Map<KeyKind, Map<Verdict, Long>> counts = new EnumMap<>(KeyKind.class);
    private final List<Example> examples = new ArrayList<>();
    private final Map<String, WrongFeature> features = new LinkedHashMap<>();

    public long of(KeyKind kind, Verdict verdict) {
        return counts.getOrDefault(kind, Map.of()).getOrDefault(verdict, 0L);
    }

    public long of(Verdict verdict) {
        return Stream.of(KeyKind.values()).mapToLong(kind -> of(kind, verdict)).sum();
    }

    public long keys() {
        return Stream.of(Verdict.values()).mapToLong(this::of).sum();
    }

    public long faults() {
        return of(Verdict.DIFFERENT) + of(Verdict.MISSING);
    }

    public long repairable(KeyKind kind) {
        return repairable.getOrDefault(kind, 0L);
    }

    public long repairable() {
        return Stream.of(KeyKind.values()).mapToLong(this::repairable).sum();
    }

    public long leftToOtherJob() {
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

    public long stale(Staleness reason) {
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

    void count(KeyKind kind, Verdict verdict) {
        count(kind, verdict, 1);
    }

    void add(Example example) {
        if (of(example.kind(), example.verdict()) < EXAMPLES_OF_EACH) {
            examples.add(example);
        }
        count(example.kind(), example.verdict());
    }

    void add(String key, Difference difference) {
        add(new WrongFeature(difference.name(), 1, key, difference.stored(), difference.expected()));
    }

    void listToRecheck(KeyKind kind, String key, Recheck reason) {
        Map<String, Recheck> keys = toRecheck.computeIfAbsent(kind, absent -> new HashMap<>());
        if (keys.size() < MOST_RECHECKS_OF_EACH) {
            keys.put(key, reason);
        }
    }

    /** Corrects what the first pass counted, once these findings are added to its own. */
    void recheckedAsMatching(KeyKind kind, Recheck reason) {
        if (reason == Recheck.NEWER) {
            count(kind, Verdict.NEWER, -1);
            count(kind, Verdict.MATCHING);
        }
    }

    /** As {@link #recheckedAsMatching}, for a key at fault. */
    void recheckedAs(Example fault, Recheck reason) {
        leftToStream++;
        if (reason == Recheck.NEWER) {
            count(fault.kind(), Verdict.NEWER, -1);
            add(fault);
        } else {
            repairable.merge(fault.kind(), -1L, Long::sum);
        }
    }

    void addAll(List<Findings> tasks) {
        for (Findings other : tasks) {
            for (Example example : other.examples) {
                if (examples.stream()
                                .filter(held -> held.kind() == example.kind() && held.verdict() == example.verdict())
                                .count()
                        < EXAMPLES_OF_EACH) {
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

    private void count(KeyKind kind, Verdict verdict, long keys) {
        counts.computeIfAbsent(kind, absent -> new EnumMap<>(Verdict.class)).merge(verdict, keys, Long::sum);
    }

    private void add(WrongFeature feature) {
        if (features.size() < MOST_FEATURES || features.containsKey(feature.name())) {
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
