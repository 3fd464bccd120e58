package dev.openrec.backfill.audit;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.serving.redis.RedisReader;
import java.io.Serializable;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What Redis held for one key when the {@link LiveKeyRecheckPass} read it.
 *
 * @param strings for a snapshot, its JSON. For a user or item, its version key, its JSON and its version key again: the
 *     two versions differ if a write came between the reads. Empty for a sorted set.
 * @param set the sorted set's members; empty for the other kinds of key
 */
record ObservedRedisValue(
        AuditFindings.RecheckReason reason, List<RedisReader.StringValue> strings, RedisReader.SortedSetValue set)
        implements Serializable {
    private static final RedisReader.SortedSetValue NO_SET =
            new RedisReader.SortedSetValue(Map.of(), /* wrongType= */ false);

    /** Reads the keys in one request. */
    static Map<String, ObservedRedisValue> read(
            RedisKeyKind kind,
            List<String> keys,
            Map<String, AuditFindings.RecheckReason> reasons,
            RedisReader reader) {
        boolean isSet = kind == RedisKeyKind.EVENT_SETS || kind == RedisKeyKind.NEW_ITEMS;
        List<RedisReader.SortedSetValue> sets =
                isSet ? reader.readSortedSets(keys) : Collections.nCopies(keys.size(), NO_SET);
        List<RedisReader.StringValue> strings = isSet
                ? List.of()
                : reader.readStrings(
                        keys.stream().flatMap(key -> stringKeys(kind, key)).toList());
        int stringsPerKey = strings.size() / keys.size();
        Map<String, ObservedRedisValue> values = new LinkedHashMap<>();
        for (int i = 0; i < keys.size(); i++) {
            List<RedisReader.StringValue> own =
                    List.copyOf(strings.subList(i * stringsPerKey, (i + 1) * stringsPerKey));
            values.put(keys.get(i), new ObservedRedisValue(requireNonNull(reasons.get(keys.get(i))), own, sets.get(i)));
        }
        return values;
    }

    private static Stream<String> stringKeys(RedisKeyKind kind, String key) {
        String versionKey = RedisKeys.guardsOf(kind, key).get(0);
        return kind == RedisKeyKind.SNAPSHOTS ? Stream.of(key) : Stream.of(versionKey, key, versionKey);
    }
}
