package dev.openrec.serving.redis;

import dev.openrec.client.connection.RedisConnection;
import dev.openrec.core.OpenrecException;
import org.jspecify.annotations.Nullable;

/**
 * Tracks whether Redis has evicted keys since a stream last began to publish everything. The status is stored in Redis,
 * because INFO's count of evicted keys resets when Redis restarts. If the stored status is evicted, that count reveals
 * it.
 */
public final class RedisEvictionMonitor {
    /**
     * A job that restores a whole data set to Redis sets this key once it has finished. The key is deleted when
     * evictions are noticed, so that the job restores the data set again.
     */
    public static final String RESTORE_MARKER_KEY = "openrec:recall";

    static final String KEY = "openrec:evictions";
    private static final int FORMAT = 1;
    private static final RedisJsonKey<StoredStatus> STORED = new RedisJsonKey<>(KEY, StoredStatus.class, FORMAT);

    /** A Redis that uses less than this fraction of its maxmemory has room again. */
    private static final double ROOM_REGAINED_RATIO = 0.5;

    /** A Redis that uses less than this fraction is not evicting now, even if its count shows earlier evictions. */
    private static final double NEARLY_FULL_RATIO = 0.8;

    /** Queued commands count as used memory, so if Redis can evict, a transaction may take only 1/128 of maxmemory. */
    private static final int TRANSACTIONS_PER_MAXMEMORY = 128;

    private final RedisConnection connection;
    private @Nullable RedisMemoryInfo info;
    private StoredStatus stored;
    private boolean evictedSinceSave;

    public enum Status {
        NONE,
        /** Redis has evicted keys, and would evict others if the missing ones were written again. */
        EVICTING,
        /** Redis has evicted keys, and now has room to take them back. */
        ENDED
    }

    /** {@code maxmemory} is the limit under which Redis evicted, or 0 if that is not known. */
    record StoredStatus(int format, Status status, long evictedKeys, long maxmemory) {}

    public RedisEvictionMonitor(RedisConnection connection) {
        this.connection = connection;
        this.stored = connection.call(STORED::get).orElse(new StoredStatus(FORMAT, Status.NONE, 0, 0));
        RedisMemoryInfo.read(connection).ifPresent(this::update);
    }

    public Status status() {
        return stored.status();
    }

    /** Whether Redis answers INFO. If not, a caller that finds signs of eviction calls {@link #assumeEvicting}. */
    boolean canReadEvictionCount() {
        return info != null;
    }

    /** Whether Redis's settings allowed eviction at the last {@link #refresh}. */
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

    /** Resets the status before a stream publishes everything. Redis keeps the old status until {@link #save}. */
    void clearStatus() {
        stored = new StoredStatus(FORMAT, Status.NONE, stored.evictedKeys(), 0);
    }

    public void save() {
        connection.call(jedis -> STORED.set(jedis, stored));
        if (evictedSinceSave) {
            connection.call(jedis -> jedis.unlink(RESTORE_MARKER_KEY));
        }
        evictedSinceSave = false;
    }

    long maxTransactionBytes() {
        return info != null && info.mayEvict() ? info.maxmemory() / TRANSACTIONS_PER_MAXMEMORY : Long.MAX_VALUE;
    }

    /** The count of evicted keys that a script expects from INFO; empty if Redis cannot evict. */
    String expectedEvictedKeys() {
        return info != null && info.mayEvict() ? Long.toString(info.evictedKeys()) : "";
    }

    /** Stops a batch job, which cannot tell a key that never existed from an evicted key that held a newer value. */
    public void failIfEvicting() {
        if (status() == Status.EVICTING) {
            throw evictionFailure();
        }
    }

    /** Stops a batch job whose history may lack the input of values that were evicted. */
    void failUntilRepublished() {
        if (status() == Status.ENDED) {
            throw new OpenrecException("Redis at " + connection.address()
                    + " has evicted keys, which may have held newer values than history has."
                    + " Start the stream, which publishes everything again, and then run the command again.");
        }
    }

    public OpenrecException evictionFailure() {
        return new OpenrecException(problem() + " Then run the command again.");
    }

    public String problem() {
        return "Redis at " + connection.address()
                + " is too small and evicts keys (see its maxmemory-policy). Raise its maxmemory"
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
        // An eviction that is known to be recent must free more memory before it counts as over.
        boolean evictionIsRecent = (wasEvicting || before != null) && now.policyEvictsAnyKey();
        boolean hasRoom = now.maxmemory() == 0
                || now.maxmemory() > limit
                || now.usedMemory() < now.maxmemory() * (evictionIsRecent ? ROOM_REGAINED_RATIO : NEARLY_FULL_RATIO);
        Status next = !evicted && !wasEvicting ? status() : hasRoom ? Status.ENDED : Status.EVICTING;
        stored = new StoredStatus(FORMAT, next, now.evictedKeys(), next == Status.EVICTING ? limit : 0);
        evictedSinceSave |= evicted;
        return evicted;
    }
}
