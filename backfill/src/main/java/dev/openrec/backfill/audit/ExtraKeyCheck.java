package dev.openrec.backfill.audit;

import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.serving.redis.RedisReader;
import dev.openrec.serving.redis.WriteOutcome;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Tells the keys that history does not name apart: those that a live job has just written, and the rest. */
record ExtraKeyCheck() implements AuditTaskConfig.KeyCheck<String> {
    @Override
    public int weightOf(String key) {
        return 0;
    }

    @Override
    public void check(List<String> keys, AuditTaskContext context) {
        Map<RedisKeyKind, List<String>> extra = new EnumMap<>(RedisKeyKind.class);
        for (String key : keys) {
            RedisKeyKind kind = RedisKeyKind.of(key).orElseThrow();
            Consumer<WriteOutcome> count = outcome -> {
                if (outcome == WriteOutcome.SUPERSEDED) {
                    context.countNewer(kind, key);
                } else {
                    context.findings.add(new AuditFindings.Example(kind, KeyVerdict.EXTRA, key, ""));
                    context.findings.prunableKeys += outcome == WriteOutcome.WRITTEN ? 1 : 0;
                    extra.computeIfAbsent(kind, absent -> new ArrayList<>()).add(key);
                }
            };
            RedisReader.SortedSetValue items = kind == RedisKeyKind.NEW_ITEMS
                    ? context.reader.readSortedSets(List.of(key)).get(0)
                    : null;
            if (items == null || items.wrongType()) {
                context.pruneWriter().prune(kind, key, count);
            } else {
                boolean live = !NewItemsSetCheck.pruneUnnamed(
                                key, items.scores().keySet(), context)
                        .isEmpty();
                count.accept(live || !items.exists() ? WriteOutcome.SUPERSEDED : WriteOutcome.WRITTEN);
            }
        }
        context.flush();
        extra.forEach((kind, some) -> ExtraKeyExporter.saveKeys(kind, some, context));
    }
}
