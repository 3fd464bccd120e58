package dev.openrec.serving.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.client.connection.RedisAddress;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.message.Strings;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.VersionedJsonDocuments;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.log.HistoryInventory;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Transaction;
import redis.clients.jedis.params.SetParams;

/**
 * Records in Redis which data folder and history own it, so that a command that is given another folder cannot
 * overwrite good values.
 */
public final class RedisOwnerRecord {
    static final String KEY = "openrec:origin";

    /** Holds a random token that each batch job replaces before it writes. */
    public static final String BATCH_JOB_KEY = "openrec:batch";

    private static final int FORMAT = 1;

    private final RedisAddress redis;
    private final Owner ours;
    private final HistoryInventory inventory;

    record Owner(int format, String data, String history) {}

    /** What {@link #claim} does if another data folder owns Redis. */
    public enum OtherOwnerPolicy {
        FAIL,
        ADOPT
    }

    public RedisOwnerRecord(RedisAddress redis, DataFolder data, FileLocation history) {
        this.redis = redis;
        FileLocation resolved = history.isLocal() ? FileLocation.of(history.file()) : history;
        this.ours = new Owner(FORMAT, data.root().toString(), resolved.toString());
        this.inventory = new HistoryInventory(data, history);
    }

    public RedisAddress redis() {
        return redis;
    }

    public HistoryRollbackGuard rollbackGuard() {
        return new HistoryRollbackGuard(redis, inventory);
    }

    public void checkNoOtherOwner() {
        describeOtherOwner().ifPresent(otherOwner -> {
            throw new OpenrecException(otherOwner + " To feed it from " + ours.data() + " with " + ours.history()
                    + " instead, add " + OptionNameInMessage.ADOPT + ".");
        });
    }

    /** Returns a sentence that names the owner, if another data folder owns Redis. Fails if Redis cannot be reached. */
    public Optional<String> describeOtherOwner() {
        byte[] stored = stored();
        Owner theirs =
                new RedisJsonKey<>(KEY, Owner.class, FORMAT).parse(stored).orElse(null);
        if (stored == null || ours.equals(theirs)) {
            return Optional.empty();
        }
        String source = theirs == null
                ? Strings.quote(new String(stored, UTF_8))
                : "the data folder " + theirs.data() + " with the history " + theirs.history();
        return Optional.of("Redis at " + redis + " is fed from " + source + " (its key " + KEY + ").");
    }

    /** Makes this data folder the owner. */
    public void claim(OtherOwnerPolicy policy) {
        if (policy == OtherOwnerPolicy.FAIL) {
            redis.call(jedis -> Optional.ofNullable(
                    jedis.set(KEY.getBytes(UTF_8), json(), SetParams.setParams().nx())));
        } else if (!Arrays.equals(stored(), json())) {
            // These records describe the other owner's writes, so they go with that owner.
            redis.call(jedis -> {
                try (Transaction both = jedis.multi()) {
                    both.del(
                            RedisCommitMarker.KEY,
                            RedisRestoreProgress.KEY,
                            ErasedUserKeys.KEY,
                            ErasedUserKeys.STREAM_KEY,
                            RedisRemovalRecord.KEY);
                    both.set(KEY.getBytes(UTF_8), json());
                    return both.exec();
                }
            });
        }
        checkNoOtherOwner();
    }

    /**
     * Tells a running stream that a batch job is about to write. The stream then reads any history files that it lacks
     * before it writes again. Call this after listing history and before the first write.
     */
    public void announceBatchJob() {
        redis.call(jedis -> jedis.exists(RedisCommitMarker.KEY)
                ? jedis.set(BATCH_JOB_KEY, UUID.randomUUID().toString())
                : "");
    }

    /** Returns the token among the values of the watched keys; empty if no batch job has set one. */
    static String batchJobTokenIn(Map<String, byte[]> stored) {
        byte[] token = stored.get(BATCH_JOB_KEY);
        return token == null ? "" : new String(token, UTF_8);
    }

    /** Call this after writing. If Redis has lost the owner's key, it has lost some of the writes too. */
    public void checkStillClaimed() {
        if (stored() == null) {
            throw lostKeysFailure(redis);
        }
        checkNoOtherOwner();
    }

    public static OpenrecException lostKeysFailure(RedisAddress redis) {
        return new OpenrecException("Redis at " + redis + " lost keys while it was being written: it was flushed or"
                + " restarted, or it is evicting (see its maxmemory). Run the command again.");
    }

    private byte @Nullable [] stored() {
        return redis.call(jedis -> Optional.ofNullable(jedis.get(KEY.getBytes(UTF_8))))
                .orElse(null);
    }

    private byte[] json() {
        return VersionedJsonDocuments.write(ours);
    }
}
