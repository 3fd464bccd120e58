package dev.openrec.backfill.audit;

import dev.openrec.core.serving.KeyKind;
import dev.openrec.core.serving.SetMember;
import dev.openrec.stores.redis.Outcome;
import dev.openrec.stores.redis.RedisReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Holds each event set against the members that history names, and mends only those that are wrong. */
record EventSetCheck(boolean withExtraMembers) implements Audit.Check<List<SetMember>> {
    @Override
    public int weightOf(List<SetMember> set) {
        return set.size();
    }

    @Override
    public void check(List<List<SetMember>> batch, Desk desk) {
        List<RedisReader.Members> stored =
                desk.reader.sets(batch.stream().map(set -> set.get(0).key()).toList());
        for (int i = 0; i < batch.size(); i++) {
            check(batch.get(i), stored.get(i), desk);
        }
    }

    /** How a stored set stands against the members that history names. */
    record Comparison(String key, RedisReader.Members stored, List<SetMember> wrong, Map<String, Double> unnamed) {
        static Comparison of(String key, List<SetMember> named, RedisReader.Members stored) {
            Map<String, Double> unnamed = new HashMap<>(stored.scores());
            List<SetMember> wrong = new ArrayList<>();
            for (SetMember member : named) {
                if (!Objects.equals(unnamed.remove(member.member()), scoreOf(member)) || stored.wrongType()) {
                    wrong.add(member);
                }
            }
            return new Comparison(key, stored, wrong, unnamed);
        }

        Findings.Example example() {
            return Details.ofSet(
                    KeyKind.EVENT_SETS,
                    key,
                    stored,
                    wrong.stream()
                            .map(member -> Details.ofMember(
                                    member.member(), stored.scores().get(member.member()), scoreOf(member)))
                            .toList());
        }

        private static @Nullable Double scoreOf(SetMember member) {
            return member.score() == null ? null : member.score().doubleValue();
        }
    }

    private void check(List<SetMember> named, RedisReader.Members stored, Desk desk) {
        SetMember any = named.get(0);
        Comparison comparison = Comparison.of(any.key(), named, stored);
        List<SetMember> wrong = comparison.wrong();
        Map<String, Double> unnamed = comparison.unnamed();
        if (!wrong.isEmpty()) {
            desk.repairer().eventSet(wrong.iterator(), desk.faultInSet(comparison.example(), stored));
        }
        if (withExtraMembers && !unnamed.isEmpty()) {
            desk.pruner()
                    .eventSet(
                            unnamed.keySet().stream()
                                    .map(member -> new SetMember(any.userId(), any.key(), member, null))
                                    .iterator(),
                            outcome -> countExtra(any.key(), unnamed, outcome, wrong.isEmpty(), desk));
        } else if (wrong.isEmpty()) {
            desk.findings.count(KeyKind.EVENT_SETS, Verdict.MATCHING);
        }
    }

    private static void countExtra(
            String key, Map<String, Double> unnamed, Outcome outcome, boolean restIsRight, Desk desk) {
        if (restIsRight && outcome == Outcome.SUPERSEDED) {
            desk.countNewer(KeyKind.EVENT_SETS, key);
        } else if (restIsRight) {
            desk.findings.count(KeyKind.EVENT_SETS, Verdict.MATCHING);
        }
        if (outcome != Outcome.SUPERSEDED) {
            desk.findings.extraMembers += unnamed.size();
            desk.findings.prunableMembers += outcome == Outcome.WRITTEN ? unnamed.size() : 0;
            ExtraMessages.saveMembers(key, unnamed, desk);
        }
    }
}
