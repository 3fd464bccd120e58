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

    private void check(List<SetMember> named, RedisReader.Members stored, Desk desk) {
        SetMember any = named.get(0);
        Map<String, Double> unnamed = new HashMap<>(stored.scores());
        List<SetMember> wrong = new ArrayList<>();
        List<String> details = new ArrayList<>();
        for (SetMember member : named) {
            Double found = unnamed.remove(member.member());
            Double expected = member.score() == null ? null : member.score().doubleValue();
            if (!Objects.equals(found, expected) || stored.wrongType()) {
                wrong.add(member);
                details.add(Details.ofMember(member.member(), found, expected));
            }
        }
        if (stored.wrongType()) {
            desk.repairer().clearForSet(any.key());
        }
        if (!wrong.isEmpty()) {
            desk.repairer()
                    .eventSet(
                            wrong.iterator(),
                            desk.fault(Details.ofSet(KeyKind.EVENT_SETS, any.key(), stored, details), () -> {}));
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
        if (restIsRight) {
            desk.findings.count(KeyKind.EVENT_SETS, outcome == Outcome.SUPERSEDED ? Verdict.NEWER : Verdict.MATCHING);
        }
        if (outcome != Outcome.SUPERSEDED) {
            desk.findings.extraMembers += unnamed.size();
            desk.findings.prunableMembers += outcome == Outcome.WRITTEN ? unnamed.size() : 0;
            ExtraMessages.saveMembers(key, unnamed, desk);
        }
    }
}
