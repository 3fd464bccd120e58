package dev.openrec.serving.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.history.files.StoredJson;
import dev.openrec.serving.redis.connection.RedisConnection;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a stream leaves in Redis with each batch of writes. If Redis has this receipt, it has every batch before it.
 *
 * @param revision of the batch; each is greater than the last
 * @param complete false until everything has been published under {@code settings}
 * @param settings whatever shapes the served values, such as the catalog stamp
 * @param epochFence null unless the batches are those of {@link SubtaskRedisWriter}s
 * @param republishReason why Redis lacks values although it took every batch; null if it does not. It is found out when the receipt
 *     is read, and never stored.
 */
public record CommitMarker(
        int format,
        long revision,
        boolean complete,
        String settings,
        @Nullable EpochFence epochFence,
        @Nullable String republishReason) {
    static final String KEY = "openrec:stream";
    static final int FORMAT = 1;

    /**
     * A lane may write once it has all the input of this round, and until another batch job begins to write. Each stream's
     * rounds are greater than those of any before it.
     */
    public record EpochFence(long inputEpoch, String batchJobToken) {}

    public static CommitMarker of(long revision, boolean complete, String settings) {
        return new CommitMarker(FORMAT, revision, complete, settings, null, null);
    }

    public CommitMarker withEpochFence(EpochFence next) {
        return new CommitMarker(format, revision, complete, settings, next, null);
    }

    CommitMarker withRepublishReason(String why) {
        return new CommitMarker(format, revision, complete, settings, epochFence, why);
    }

    static Optional<CommitMarker> readFrom(RedisConnection connection) {
        return connection
                .callReconnectingIfIdle(jedis -> Optional.ofNullable(jedis.get(KEY.getBytes(UTF_8))))
                .flatMap(CommitMarker::parse);
    }

    /** Empty if it cannot be read: then nothing is known of what Redis holds, as when there is none. */
    static Optional<CommitMarker> parse(byte[] json) {
        return StoredJson.readIfKnown(json, CommitMarker.class, FORMAT);
    }
}
