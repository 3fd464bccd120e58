package dev.openrec.backfill.audit;

import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.serving.redis.RedisReader;
import dev.openrec.serving.redis.WriteOutcome;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Checks the keys that history does not name. A key that a live job has just written is newer; any other is extra.
 */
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
            Consumer<WriteOutcome> onOutcome = outcome -> {
                if (outcome == WriteOutcome.SUPERSEDED) {
                    context.recordNewer(kind, key);
                } else {
                    context.findings.add(new AuditFindings.Example(kind, KeyVerdict.EXTRA, key, ""));
                    context.findings.add(AuditFindings.Counter.PRUNABLE_KEYS, outcome == WriteOutcome.WRITTEN ? 1 : 0);
                    extra.computeIfAbsent(kind, absent -> new ArrayList<>()).add(key);
                }
            };
            RedisReader.SortedSetValue items =
                    kind == RedisKeyKind.NEW_ITEMS ? context.reader.readSortedSet(key) : null;
            if (items == null || items.wrongType()) {
                context.writerFor(AuditTaskConfig.Action.PRUNE).prune(kind, key, onOutcome);
            } else {
                Set<String> newer =
                        NewItemsSetCheck.pruneUnnamed(key, items.scores().keySet(), context);
                onOutcome.accept(!newer.isEmpty() || !items.exists() ? WriteOutcome.SUPERSEDED : WriteOutcome.WRITTEN);
            }
        }
        context.flush();
        extra.forEach(context.exporter::saveKeys);
    }
}
