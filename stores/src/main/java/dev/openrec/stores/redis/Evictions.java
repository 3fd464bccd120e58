package dev.openrec.stores.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.OpenrecException;
import dev.openrec.stores.files.StoredJson;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether Redis has evicted keys since a stream last began to publish everything. A note in Redis keeps the answer,
 * since INFO's count begins again when Redis restarts. If the note itself is evicted, the count shows that.
 */
final class Evictions {
    static final String KEY = "openrec:evictions";

    private static final int FORMAT = 1;

    /** A Redis that uses less than this share of its maxmemory has room again. */
    private static final double FREED = 0.5;

    /** A Redis that uses less than this share is not evicting at present, whatever it did before anyone looked. */
    private static final double NEARLY_FULL = 0.8;

    /** Queued commands count as used memory, so a transaction may take only this part of a Redis that can evict. */
    private static final int TRANSACTIONS_PER_MAXMEMORY = 128;

    private final RedisAddress redis;
    private final Link link;
    private @Nullable MemoryInfo info;
    private Note note;
    private boolean evictedSinceSave;

    enum Status {
        NONE,
        /** Redis lacks keys, and would evict others if it were given them again. */
        EVICTING,
        /** Redis lacks keys, and now has room for them. */
        ENDED
    }

    /** {@code maxmemory} is the limit under which Redis evicted, or 0 if that is not known. */
    record Note(int format, Status status, long evictedKeys, long maxmemory) {}

    Evictions(RedisAddress redis, Link link) {
        this.redis = redis;
        this.link = link;
        this.note = link.call(jedis -> Optional.ofNullable(jedis.get(KEY.getBytes(UTF_8))))
                .flatMap(json -> StoredJson.readIfKnown(json, Note.class, FORMAT))
                .orElse(new Note(FORMAT, Status.NONE, 0, 0));
        MemoryInfo.read(link).ifPresent(this::take);
    }

    Status status() {
        return note.status();
    }

    /** Whether Redis answers INFO. If not, a caller that finds signs of eviction calls {@link #assume}. */
    boolean areCounted() {
        return info != null;
    }

    /** As of the last {@link #refresh}. */
    boolean arePossible() {
        return info != null && info.mayEvict();
    }

    /** Returns whether Redis has evicted keys since the last call. */
    boolean refresh() {
        return areCounted() && MemoryInfo.read(link).map(this::take).orElse(false);
    }

    void assume() {
        evictedSinceSave = true;
        note = new Note(FORMAT, Status.EVICTING, note.evictedKeys(), note.maxmemory());
    }

    /** For a stream that is about to publish everything. It has no effect on Redis until {@link #save}. */
    void forget() {
        note = new Note(FORMAT, Status.NONE, note.evictedKeys(), 0);
    }

    void save() {
        link.call(jedis -> jedis.set(KEY.getBytes(UTF_8), StoredJson.write(note)));
        if (evictedSinceSave) {
            RedisRankings.markIncomplete(link);
        }
        evictedSinceSave = false;
    }

    long mostTransactionBytes() {
        return info != null && info.mayEvict() ? info.maxmemory() / TRANSACTIONS_PER_MAXMEMORY : Long.MAX_VALUE;
    }

    /** What a script compares with INFO's count of evicted keys; empty if Redis cannot evict. */
    String countToCheck() {
        return info != null && info.mayEvict() ? Long.toString(info.evictedKeys()) : "";
    }

    /** A batch job cannot tell a key that is missing from one that held a newer value than history has. */
    void refuseIfEvicting() {
        if (status() == Status.EVICTING) {
            throw refusal();
        }
    }

    /** For a batch job whose history may lack some of what a stream has written. */
    void refuseUntilRepublished() {
        if (status() == Status.ENDED) {
            throw new OpenrecException(
                    "Redis at " + redis + " has evicted keys, which may have held newer values than history has."
                            + " Start the stream, which publishes everything again, and then run the command again.");
        }
    }

    OpenrecException refusal() {
        return new OpenrecException(problem() + " Then run the command again.");
    }

    String problem() {
        return "Redis at " + redis + " is too small and evicts keys (see its maxmemory-policy). Raise its maxmemory"
                + (areCounted() ? "." : ", and allow INFO (+info) so that openrec can see that it has room.");
    }

    private boolean take(MemoryInfo now) {
        MemoryInfo before = info;
        info = now;
        boolean evicted = now.evictedKeys() != 0
                && now.evictedKeys() != note.evictedKeys()
                && (now.policyEvictsAnyKey() || (before != null && before.policyEvictsAnyKey()));
        boolean wasEvicting = status() == Status.EVICTING;
        long limit = wasEvicting ? note.maxmemory() : now.maxmemory();
        boolean hasRoom = now.maxmemory() == 0
                || now.maxmemory() > limit
                || now.usedMemory()
                        < now.maxmemory()
                                * ((wasEvicting || before != null) && now.policyEvictsAnyKey() ? FREED : NEARLY_FULL);
        Status next = !evicted && !wasEvicting ? status() : hasRoom ? Status.ENDED : Status.EVICTING;
        note = new Note(FORMAT, next, now.evictedKeys(), next == Status.EVICTING ? limit : 0);
        evictedSinceSave |= evicted;
        return evicted;
    }
}
