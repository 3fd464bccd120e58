package dev.openrec.serving.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.OpenrecException;
import dev.openrec.history.files.StoredJson;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.serving.redis.connection.RedisAddress;
import java.time.Instant;
import java.util.Optional;

/**
 * How much history the last batch job wrote to Redis from. Restoring a data folder from a backup restores its inventory too, so
 * only Redis can show a batch job that the folder has gone back in time.
 *
 * @param epoch that of history's inventory
 * @param markMillis the stream mark then; 0 without one
 */
public record ServedHistory(int format, long epoch, long files, long bytes, long markMillis) {
    private static final int FORMAT = 1;
    private static final byte[] KEY = "openrec:history".getBytes(UTF_8);

    /** Compaction drops a byte order mark from each file that it merges. */
    private static final int BYTES_LOST_PER_MERGED_FILE = 3;

    public static ServedHistory of(HistoryListing history, long epoch, Optional<Instant> mark) {
        return new ServedHistory(
                FORMAT,
                epoch,
                history.files().size(),
                history.bytes(),
                mark.map(Instant::toEpochMilli).orElse(0L));
    }

    /** Fails if Redis was written from more history than this. */
    public void checkNotBehind(RedisAddress redis) {
        if (storedIn(redis).filter(this::isBehind).isPresent()) {
            throw new OpenrecException(
                    "Redis was last written from more history than the data folder has now, as after restoring a backup."
                            + " Import again what was imported since, and start the stream if there is one; or add --accept-loss to lower Redis's values.");
        }
    }

    public void storeIn(RedisAddress redis) {
        if (!storedIn(redis).equals(Optional.of(this))) {
            redis.call(jedis -> jedis.set(KEY, StoredJson.write(this)));
        }
    }

    /**
     * If the mark has moved since the earlier note, the stream has read the missing records from Kafka again. Files that
     * did not come from Kafka are checked by {@link HistoryRollbackGuard}.
     */
    private boolean isBehind(ServedHistory earlier) {
        long leastBytes = earlier.bytes - BYTES_LOST_PER_MERGED_FILE * Math.max(0, earlier.files - files);
        return markMillis <= earlier.markMillis
                && (epoch < earlier.epoch || (epoch == earlier.epoch && bytes < leastBytes));
    }

    private static Optional<ServedHistory> storedIn(RedisAddress redis) {
        return redis.call(jedis -> Optional.ofNullable(jedis.get(KEY)))
                .flatMap(json -> StoredJson.readIfKnown(json, ServedHistory.class, FORMAT));
    }
}
