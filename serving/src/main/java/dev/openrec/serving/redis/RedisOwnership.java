package dev.openrec.serving.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.Strings;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.StoredJson;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.log.HistoryInventory;
import dev.openrec.serving.redis.connection.RedisAddress;
import java.util.Arrays;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Transaction;
import redis.clients.jedis.params.SetParams;

/** Redis records which history feeds it, so that a command given another folder cannot overwrite good values. */
public final class RedisOwnership {
    static final String KEY = "openrec:origin";
    public static final String BATCH_JOB_KEY = "openrec:batch";
    private static final int FORMAT = 1;

    private final RedisAddress redis;
    private final Owner ours;
    private final HistoryInventory inventory;

    record Owner(int format, String data, String history) {}

    public RedisOwnership(RedisAddress redis, DataFolder data, FileLocation history) {
        this.redis = redis;
        FileLocation resolved = history.isLocal() ? FileLocation.of(history.file()) : history;
        this.ours = new Owner(FORMAT, data.root().toString(), resolved.toString());
        this.inventory = new HistoryInventory(data, history);
    }

    public HistoryRollbackGuard newestImport() {
        return new HistoryRollbackGuard(redis, inventory);
    }

    /** Fails if Redis is fed from somewhere else. */
    public void checkNoOtherOwner() {
        describeOtherOwner().ifPresent(feeder -> {
            throw new OpenrecException(
                    feeder + " To feed it from " + ours.data() + " with " + ours.history() + " instead, add --adopt.");
        });
    }

    /** A sentence on what feeds Redis, if that is something else. Fails if Redis cannot be reached. */
    public Optional<String> describeOtherOwner() {
        byte[] stored = stored();
        Owner theirs = stored == null
                ? null
                : StoredJson.readIfKnown(stored, Owner.class, FORMAT).orElse(null);
        if (stored == null || ours.equals(theirs)) {
            return Optional.empty();
        }
        String source = theirs == null
                ? Strings.quote(new String(stored, UTF_8))
                : "the data folder " + theirs.data() + " with the history " + theirs.history();
        return Optional.of("Redis at " + redis + " is fed from " + source + " (its key " + KEY + ").");
    }

    /** Records this origin, unless Redis has another. */
    public void claim() {
        redis.call(jedis -> Optional.ofNullable(
                jedis.set(KEY.getBytes(UTF_8), json(), SetParams.setParams().nx())));
        checkNoOtherOwner();
    }

    /** A stream's receipt vouches only for a Redis that nothing else has fed, so it goes. */
    public void adopt() {
        if (!Arrays.equals(stored(), json())) {
            redis.call(jedis -> {
                try (Transaction both = jedis.multi()) {
                    both.del(CommitMarker.KEY);
                    both.set(KEY.getBytes(UTF_8), json());
                    return both.exec();
                }
            });
            checkNoOtherOwner();
        }
    }

    /**
     * Call this after listing history and before writing. A stream then checks that it has every file, before it replaces
     * a value that may have been made from more of them.
     */
    public void announceBatchJob() {
        redis.call(jedis -> jedis.exists(CommitMarker.KEY)
                ? jedis.set(BATCH_JOB_KEY, UUID.randomUUID().toString())
                : "");
    }

    static String parseBatchJobToken(byte @Nullable [] token) {
        return token == null ? "" : new String(token, UTF_8);
    }

    /** After writing: if the record has gone, so has some of what was written. */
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
        return StoredJson.write(ours);
    }
}
