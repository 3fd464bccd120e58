package dev.openrec.backfill.audit;

import dev.openrec.core.serving.KeyKind;
import dev.openrec.stores.redis.Outcome;
import dev.openrec.stores.redis.RedisReader;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Tells the keys that history does not name apart: those that a live job has just written, and the rest. */
record ExtraCheck() implements Audit.Check<String> {
    @Override
    public int weightOf(String key) {
        return 0;
    }

    @Override
    public void check(List<String> keys, Desk desk) {
        Map<KeyKind, List<String>> extra = new EnumMap<>(KeyKind.class);
        for (String key : keys) {
            KeyKind kind = KeyKind.of(key).orElseThrow();
            Consumer<Outcome> count = outcome -> {
                if (outcome == Outcome.SUPERSEDED) {
                    desk.countNewer(kind, key);
                } else {
                    desk.findings.add(new Findings.Example(kind, Verdict.EXTRA, key, ""));
                    desk.findings.prunableKeys += outcome == Outcome.WRITTEN ? 1 : 0;
                    extra.computeIfAbsent(kind, absent -> new ArrayList<>()).add(key);
                }
            };
            RedisReader.Members items =
                    kind == KeyKind.NEW_ITEMS ? desk.reader.sets(List.of(key)).get(0) : null;
            if (items == null || items.wrongType()) {
                desk.pruner().prune(kind, key, count);
            } else {
                boolean live = !NewSetCheck.pruneUnnamed(key, items.scores().keySet(), desk)
                        .isEmpty();
                count.accept(live || !items.exists() ? Outcome.SUPERSEDED : Outcome.WRITTEN);
            }
        }
        desk.flush();
        extra.forEach((kind, some) -> ExtraMessages.saveKeys(kind, some, desk));
    }
}
