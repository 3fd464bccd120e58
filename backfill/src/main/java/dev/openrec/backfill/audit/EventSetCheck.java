package dev.openrec.backfill.audit;

import dev.openrec.backfill.audit.AuditTaskConfig.Action;
import dev.openrec.core.serving.EventSetMember;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.serving.redis.RedisReader;
import dev.openrec.serving.redis.WriteOutcome;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Compares each event set with the members that history names. A repair writes only the members that are wrong. */
record EventSetCheck() implements AuditTaskConfig.KeyCheck<List<EventSetMember>> {
    /**
     * The differences between a stored set and history. {@code unnamed} has the stored members that history does not
     * name.
     */
    record Comparison(
            String key, RedisReader.SortedSetValue stored, List<EventSetMember> wrong, Map<String, Double> unnamed) {
        static Comparison of(
                String key, List<EventSetMember> named, RedisReader.SortedSetValue stored, ExpiryWindow expiry) {
            Map<String, Double> unnamed = new HashMap<>(stored.scores());
            List<EventSetMember> wrong = new ArrayList<>();
            for (EventSetMember inHistory : named) {
                Double score = unnamed.remove(inHistory.member());
                EventSetMember member = expiry.expected(inHistory, score);
                if (!Objects.equals(score, scoreOf(member)) || stored.wrongType()) {
                    wrong.add(member);
                }
            }
            return new Comparison(key, stored, wrong, unnamed);
        }

        AuditFindings.Example mismatch() {
            List<String> details = wrong.stream()
                    .map(member -> MismatchDescriptions.ofMember(
                            member.member(), stored.scores().get(member.member()), scoreOf(member)))
                    .toList();
            return MismatchDescriptions.ofSet(RedisKeyKind.EVENT_SETS, key, stored, details);
        }

        private static @Nullable Double scoreOf(EventSetMember member) {
            return member.score() == null ? null : member.score().doubleValue();
        }
    }

    @Override
    public int weightOf(List<EventSetMember> set) {
        return set.size();
    }

    @Override
    public void check(List<List<EventSetMember>> batch, AuditTaskContext context) {
        List<RedisReader.SortedSetValue> stored = context.reader.readSortedSets(
                batch.stream().map(set -> set.get(0).key()).toList());
        ExpiryWindow expiry = context.config.expiryWindow();
        for (int i = 0; i < batch.size(); i++) {
            EventSetMember first = batch.get(i).get(0);
            check(first.userId(), Comparison.of(first.key(), batch.get(i), stored.get(i), expiry), context);
        }
    }

    private static void check(String userId, Comparison set, AuditTaskContext context) {
        if (!set.wrong().isEmpty()) {
            context.writerFor(Action.REPAIR)
                    .writeEventSet(set.wrong().iterator(), context.beginSetRepair(set.mismatch(), set.stored()));
        }
        if (context.config.does(Action.REPORT_EXTRA_MEMBERS) && !set.unnamed().isEmpty()) {
            Iterator<EventSetMember> removals = set.unnamed().keySet().stream()
                    .map(member -> new EventSetMember(userId, set.key(), member, null))
                    .iterator();
            context.writerFor(Action.PRUNE)
                    .writeEventSet(removals, outcome -> recordExtraMembers(set, outcome, context));
        } else if (set.wrong().isEmpty()) {
            context.findings.count(RedisKeyKind.EVENT_SETS, KeyVerdict.MATCHING);
        }
    }

    private static void recordExtraMembers(Comparison set, WriteOutcome outcome, AuditTaskContext context) {
        if (set.wrong().isEmpty() && outcome == WriteOutcome.SUPERSEDED) {
            context.recordNewer(RedisKeyKind.EVENT_SETS, set.key());
        } else if (set.wrong().isEmpty()) {
            context.findings.count(RedisKeyKind.EVENT_SETS, KeyVerdict.MATCHING);
        }
        if (outcome != WriteOutcome.SUPERSEDED) {
            int extra = set.unnamed().size();
            context.findings.add(AuditFindings.Counter.EXTRA_MEMBERS, extra);
            context.findings.add(AuditFindings.Counter.PRUNABLE_MEMBERS, outcome == WriteOutcome.WRITTEN ? extra : 0);
            context.exporter.saveMembers(set.key(), set.unnamed());
        }
    }
}
