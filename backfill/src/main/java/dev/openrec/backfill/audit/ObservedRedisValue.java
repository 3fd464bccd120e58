package dev.openrec.backfill.audit;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.serving.redis.RedisReader;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What Redis held for one key at one moment.
 *
 * @param strings a snapshot; or a {@code mutation:} key, its user or item, and the first again. One is null where a key is absent
 * @param scores those of a sorted set
 */
record ObservedRedisValue(
        RecheckReason reason, List<byte @Nullable []> strings, Map<String, Double> scores, boolean wrongType)
        implements Serializable {
    /** The results are in the order of the keys. */
    static List<ObservedRedisValue> read(
            RedisKeyKind kind, List<String> keys, Map<String, RecheckReason> reasons, RedisReader reader) {
        if (kind == RedisKeyKind.EVENT_SETS || kind == RedisKeyKind.NEW_ITEMS) {
            List<RedisReader.SortedSetValue> sets = reader.readSortedSets(keys);
            return IntStream.range(0, keys.size())
                    .mapToObj(i -> new ObservedRedisValue(
                            requireNonNull(reasons.get(keys.get(i))),
                            List.of(),
                            sets.get(i).scores(),
                            sets.get(i).wrongType()))
                    .toList();
        }
        // A version is read before and after its entity, which shows whether a write came between the reads.
        List<RedisReader.StringValue> values = reader.readStrings(keys.stream()
                .flatMap(key -> kind == RedisKeyKind.SNAPSHOTS
                        ? Stream.of(key)
                        : Stream.of(
                                RedisKeys.guardsOf(kind, key).get(0),
                                key,
                                RedisKeys.guardsOf(kind, key).get(0)))
                .toList());
        int each = values.size() / keys.size();
        return IntStream.range(0, keys.size())
                .mapToObj(i -> new ObservedRedisValue(
                        requireNonNull(reasons.get(keys.get(i))),
                        values.subList(i * each, (i + 1) * each).stream()
                                .map(value -> value.exists() ? value.bytes() : null)
                                .toList(),
                        Map.of(),
                        false))
                .toList();
    }

    RedisReader.StringValue string(int index) {
        byte[] bytes = strings.get(index);
        return new RedisReader.StringValue(bytes != null, bytes == null ? new byte[0] : bytes);
    }

    RedisReader.SortedSetValue members() {
        return new RedisReader.SortedSetValue(scores, wrongType);
    }
}
