package dev.openrec.backfill.audit;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.serving.KeyKind;
import dev.openrec.core.serving.Keys;
import dev.openrec.stores.redis.RedisReader;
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
record Observation(Recheck reason, List<byte @Nullable []> strings, Map<String, Double> scores, boolean wrongType)
        implements Serializable {
    /** The results are in the order of the keys. */
    static List<Observation> read(KeyKind kind, List<String> keys, Map<String, Recheck> reasons, RedisReader reader) {
        if (kind == KeyKind.EVENT_SETS || kind == KeyKind.NEW_ITEMS) {
            List<RedisReader.Members> sets = reader.sets(keys);
            return IntStream.range(0, keys.size())
                    .mapToObj(i -> new Observation(
                            requireNonNull(reasons.get(keys.get(i))),
                            List.of(),
                            sets.get(i).scores(),
                            sets.get(i).wrongType()))
                    .toList();
        }
        // A version is read before and after its entity, which shows whether a write came between the reads.
        List<RedisReader.Value> values = reader.values(keys.stream()
                .flatMap(key -> kind == KeyKind.SNAPSHOTS
                        ? Stream.of(key)
                        : Stream.of(
                                Keys.guardsOf(kind, key).get(0),
                                key,
                                Keys.guardsOf(kind, key).get(0)))
                .toList());
        int each = values.size() / keys.size();
        return IntStream.range(0, keys.size())
                .mapToObj(i -> new Observation(
                        requireNonNull(reasons.get(keys.get(i))),
                        values.subList(i * each, (i + 1) * each).stream()
                                .map(value -> value.exists() ? value.bytes() : null)
                                .toList(),
                        Map.of(),
                        false))
                .toList();
    }

    RedisReader.Value string(int index) {
        byte[] bytes = strings.get(index);
        return new RedisReader.Value(bytes != null, bytes == null ? new byte[0] : bytes);
    }

    RedisReader.Members members() {
        return new RedisReader.Members(scores, wrongType);
    }
}
