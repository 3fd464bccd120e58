package dev.openrec.serving.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.OpenrecException;
import dev.openrec.history.files.StoredJson;
import dev.openrec.recall.store.RedisRecallSetWriter;
import dev.openrec.serving.redis.connection.RedisAddress;
import dev.openrec.serving.redis.connection.RedisConnection;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether Redis has evicted keys since a stream last began to publish everything. A note in Redis keeps the answer,
 * since INFO's count begins again when Redis restarts. If the note itself is evicted, the count shows that.
 */
public final class RedisEvictionMonitor {
    static final String KEY = "openrec:evictions";

    private static final int FORMAT = 1;

    /** A Redis that uses less than this share of its maxmemory has room again. */
    private static final double ROOM_REGAINED_RATIO = 0.5;

    /** A Redis that uses less than this share is not evicting at present, whatever it did before anyone looked. */
    private static final double NEARLY_FULL_RATIO = 0.8;

    /** Queued commands count as used memory, so a transaction may take only this part of a Redis that can evict. */
    private static final int TRANSACTIONS_PER_MAXMEMORY = 128;

    private final RedisAddress redis;
    private final RedisConnection connection;
    private @Nullable RedisMemoryInfo info;
    private StoredStatus stored;
    private boolean evictedSinceSave;

    public enum Status {
        NONE,
        /** Redis lacks keys, and would evict others if it were given them again. */
        EVICTING,
        /** Redis lacks keys, and now has room for them. */
        ENDED
    }

    /** {@code maxmemory} is the limit under which Redis evicted, or 0 if that is not known. */
    record StoredStatus(int format, Status status, long evictedKeys, long maxmemory) {}

    public RedisEvictionMonitor(RedisAddress redis, RedisConnection connection) {
        this.redis = redis;
        this.connection = connection;
        this.stored = connection
                .call(jedis -> Optional.ofNullable(jedis.get(KEY.getBytes(UTF_8))))
                .flatMap(json -> StoredJson.readIfKnown(json, StoredStatus.class, FORMAT))
                .orElse(new StoredStatus(FORMAT, Status.NONE, 0, 0));
        RedisMemoryInfo.read(connection).ifPresent(this::update);
    }

    public Status status() {
        return stored.status();
    }

    /** Whether Redis answers INFO. If not, a caller that finds signs of eviction calls {@link #assumeEvicting}. */
    boolean canReadEvictionCount() {
        return info != null;
    }

    /** As of the last {@link #refresh}. */
    boolean canEvict() {
        return info != null && info.mayEvict();
    }

    /** Returns whether Redis has evicted keys since the last call. */
    public boolean refresh() {
        return canReadEvictionCount()
                && RedisMemoryInfo.read(connection).map(this::update).orElse(false);
    }

    void assumeEvicting() {
        evictedSinceSave = true;
        stored = new StoredStatus(FORMAT, Status.EVICTING, stored.evictedKeys(), stored.maxmemory());
    }

    /** For a stream that is about to publish everything. It has no effect on Redis until {@link #save}. */
    void clearStatus() {
        stored = new StoredStatus(FORMAT, Status.NONE, stored.evictedKeys(), 0);
    }

    public void save() {
        connection.call(jedis -> jedis.set(KEY.getBytes(UTF_8), StoredJson.write(stored)));
        if (evictedSinceSave) {
            RedisRecallSetWriter.markIncomplete(connection);
        }
        evictedSinceSave = false;
    }

    long maxTransactionBytes() {
        return info != null && info.mayEvict() ? info.maxmemory() / TRANSACTIONS_PER_MAXMEMORY : Long.MAX_VALUE;
    }

    /** What a script compares with INFO's count of evicted keys; empty if Redis cannot evict. */
    String expectedEvictedKeys() {
        return info != null && info.mayEvict() ? Long.toString(info.evictedKeys()) : "";
    }

    /** A batch job cannot tell a key that is missing from one that held a newer value than history has. */
    public void failIfEvicting() {
        if (status() == Status.EVICTING) {
            throw evictionFailure();
        }
    }

    /** For a batch job whose history may lack some of what a stream has written. */
    void failUntilRepublished() {
        if (status() == Status.ENDED) {
            throw new OpenrecException(
                    "Redis at " + redis + " has evicted keys, which may have held newer values than history has."
                            + " Start the stream, which publishes everything again, and then run the command again.");
        }
    }

    public OpenrecException evictionFailure() {
        return new OpenrecException(problem() + " Then run the command again.");
    }

    public String problem() {
        return "Redis at " + redis + " is too small and evicts keys (see its maxmemory-policy). Raise its maxmemory"
                + (canReadEvictionCount() ? "." : ", and allow INFO (+info) so that openrec can see that it has room.");
    }

    private boolean update(RedisMemoryInfo now) {
        RedisMemoryInfo before = info;
        info = now;
        boolean evicted = now.evictedKeys() != 0
                && now.evictedKeys() != stored.evictedKeys()
                && (now.policyEvictsAnyKey() || (before != null && before.policyEvictsAnyKey()));
        boolean wasEvicting = status() == Status.EVICTING;
        long limit = wasEvicting ? stored.maxmemory() : now.maxmemory();
        boolean hasRoom = now.maxmemory() == 0
                || now.maxmemory() > limit
                || now.usedMemory()
                        < now.maxmemory()
                                * ((wasEvicting || before != null) && now.policyEvictsAnyKey()
                                        ? ROOM_REGAINED_RATIO
                                        : NEARLY_FULL_RATIO);
        Status next = !evicted && !wasEvicting ? status() : hasRoom ? Status.ENDED : Status.EVICTING;
        stored = new StoredStatus(FORMAT, next, now.evictedKeys(), next == Status.EVICTING ? limit : 0);
        evictedSinceSave |= evicted;
        return evicted;
    }
}
