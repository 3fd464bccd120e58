package dev.openrec.serving.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.OutageException;
import dev.openrec.serving.redis.connection.RedisAddress;
import dev.openrec.serving.redis.connection.RedisConnection;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import redis.clients.jedis.params.SetParams;

/**
 * The keys that show a stream's writer that Redis still holds what it wrote. If Redis evicts one of them, the writer sets
 * it again. The receipt is set again only by the writer that owns it, since other writers may know an outdated value.
 *
 * <p>A writer behaves differently while Redis evicts. When eviction begins or ends, the writer fails, and the stream resumes
 * from its last checkpoint.
 */
final class StreamTransactionGuard {
    private final RedisAddress redis;
    private final RedisConnection connection;
    private final RedisEvictionMonitor evictions;
    private final RedisEvictionMonitor.Status statusAtStart;
    private final String ownKey;
    private final List<String> keys;
    private Map<String, byte[]> lastSeen = new HashMap<>();

    /** {@code ownKey} is the key that this writer sets with each batch. */
    StreamTransactionGuard(
            RedisAddress redis, RedisConnection connection, RedisEvictionMonitor evictions, String ownKey) {
        this.redis = redis;
        this.connection = connection;
        this.evictions = evictions;
        this.statusAtStart = evictions.status();
        this.ownKey = ownKey;
        this.keys = Stream.of(
                        RedisOwnership.KEY,
                        RedisOwnership.BATCH_JOB_KEY,
                        CommitMarker.KEY,
                        RedisEvictionMonitor.KEY,
                        ownKey)
                .distinct()
                .toList();
    }

    boolean isEvicting() {
        return statusAtStart == RedisEvictionMonitor.Status.EVICTING;
    }

    void watch() {
        connection.call(jedis -> jedis.watch(keys.toArray(String[]::new)));
    }

    /** Returns the values by key. A key that Redis has evicted has the value that this writer last saw. */
    Map<String, byte[]> read() {
        List<byte[]> values = connection.call(
                jedis -> jedis.mget(ScriptCall.bytes(keys.toArray()).toArray(byte[][]::new)));
        Map<String, byte[]> found = new HashMap<>();
        for (int i = 0; i < keys.size(); i++) {
            if (values.get(i) != null) {
                found.put(keys.get(i), values.get(i));
            }
        }
        Map<String, byte[]> lost = new HashMap<>(lastSeen);
        lost.keySet().removeAll(found.keySet());
        if (!lost.isEmpty() && !isAdopted(found) && wereEvicted(found)) {
            lost.forEach(this::restoreEvictedKey);
            found.putAll(lost);
            failIfStatusChanged();
        }
        lastSeen = new HashMap<>(found);
        return found;
    }

    /** Redis has taken this value from the writer. */
    void noteWritten(String key, byte[] value) {
        lastSeen.put(key, value);
    }

    /** Fails if Redis has begun to evict keys, or has room for them again. */
    void checkEvictions() {
        evictions.refresh();
        if (evictions.status() != statusAtStart) {
            // The next start must find the guards, or it would publish everything again.
            read();
            failIfStatusChanged();
        }
    }

    OutageException dataLostFailure() {
        return new OutageException(
                "Redis at " + redis + " no longer holds what was written: it was flushed, restored or taken over");
    }

    private void restoreEvictedKey(String key, byte[] value) {
        if (key.equals(ownKey) || !key.equals(CommitMarker.KEY)) {
            connection.call(jedis -> Optional.ofNullable(
                    jedis.set(key.getBytes(UTF_8), value, SetParams.setParams().nx())));
        }
    }

    private boolean isAdopted(Map<String, byte[]> found) {
        return found.containsKey(RedisOwnership.KEY)
                && !Arrays.equals(found.get(RedisOwnership.KEY), lastSeen.get(RedisOwnership.KEY));
    }

    private boolean wereEvicted(Map<String, byte[]> found) {
        if (evictions.canReadEvictionCount()) {
            evictions.refresh();
            return isEvicting() || evictions.status() != statusAtStart;
        }
        // A flush takes every key. A batch job may have set the origin since, but never one of these.
        boolean notFlushed = found.containsKey(CommitMarker.KEY) || found.containsKey(RedisEvictionMonitor.KEY);
        if (notFlushed) {
            evictions.assumeEvicting();
        }
        return notFlushed;
    }

    private void failIfStatusChanged() {
        if (evictions.status() != statusAtStart) {
            evictions.save();
            throw new OutageException("Redis at " + redis
                    + (evictions.status() == RedisEvictionMonitor.Status.EVICTING
                            ? " has begun to evict keys"
                            : " has evicted keys, and now has room for them"));
        }
    }
}
