package dev.openrec.backfill.audit;

import dev.openrec.core.serving.EventSetMember;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.serving.redis.RedisReader;
import dev.openrec.serving.redis.WriteOutcome;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Holds each event set against the members that history names, and mends only those that are wrong. */
record EventSetCheck(boolean withExtraMembers) implements AuditTaskConfig.KeyCheck<List<EventSetMember>> {
    @Override
    public int weightOf(List<EventSetMember> set) {
        return set.size();
    }

    @Override
    public void check(List<List<EventSetMember>> batch, AuditTaskContext context) {
        List<RedisReader.SortedSetValue> stored = context.reader.readSortedSets(
                batch.stream().map(set -> set.get(0).key()).toList());
        for (int i = 0; i < batch.size(); i++) {
            check(batch.get(i), stored.get(i), context);
        }
    }

    /** How a stored set stands against the members that history names. */
    record Comparison(
            String key, RedisReader.SortedSetValue stored, List<EventSetMember> wrong, Map<String, Double> unnamed) {
        static Comparison of(String key, List<EventSetMember> named, RedisReader.SortedSetValue stored) {
            Map<String, Double> unnamed = new HashMap<>(stored.scores());
            List<EventSetMember> wrong = new ArrayList<>();
            for (EventSetMember member : named) {
                if (!Objects.equals(unnamed.remove(member.member()), scoreOf(member)) || stored.wrongType()) {
                    wrong.add(member);
                }
            }
            return new Comparison(key, stored, wrong, unnamed);
        }

        AuditFindings.Example example() {
            return MismatchDescriptions.ofSet(
                    RedisKeyKind.EVENT_SETS,
                    key,
                    stored,
                    wrong.stream()
                            .map(member -> MismatchDescriptions.ofMember(
                                    member.member(), stored.scores().get(member.member()), scoreOf(member)))
                            .toList());
        }

        private static @Nullable Double scoreOf(EventSetMember member) {
            return member.score() == null ? null : member.score().doubleValue();
        }
    }

    private void check(List<EventSetMember> named, RedisReader.SortedSetValue stored, AuditTaskContext context) {
        EventSetMember any = named.get(0);
        Comparison comparison = Comparison.of(any.key(), named, stored);
        List<EventSetMember> wrong = comparison.wrong();
        Map<String, Double> unnamed = comparison.unnamed();
        if (!wrong.isEmpty()) {
            context.repairWriter()
                    .writeEventSet(wrong.iterator(), context.onSetRepairOutcome(comparison.example(), stored));
        }
        if (withExtraMembers && !unnamed.isEmpty()) {
            context.pruneWriter()
                    .writeEventSet(
                            unnamed.keySet().stream()
                                    .map(member -> new EventSetMember(any.userId(), any.key(), member, null))
                                    .iterator(),
                            outcome -> countExtra(any.key(), unnamed, outcome, wrong.isEmpty(), context));
        } else if (wrong.isEmpty()) {
            context.findings.count(RedisKeyKind.EVENT_SETS, KeyVerdict.MATCHING);
        }
    }

    private static void countExtra(
            String key,
            Map<String, Double> unnamed,
            WriteOutcome outcome,
            boolean restIsRight,
            AuditTaskContext context) {
        if (restIsRight && outcome == WriteOutcome.SUPERSEDED) {
            context.countNewer(RedisKeyKind.EVENT_SETS, key);
        } else if (restIsRight) {
            context.findings.count(RedisKeyKind.EVENT_SETS, KeyVerdict.MATCHING);
        }
        if (outcome != WriteOutcome.SUPERSEDED) {
            context.findings.extraMembers += unnamed.size();
            context.findings.prunableMembers += outcome == WriteOutcome.WRITTEN ? unnamed.size() : 0;
            ExtraKeyExporter.saveMembers(key, unnamed, context);
        }
    }
}
