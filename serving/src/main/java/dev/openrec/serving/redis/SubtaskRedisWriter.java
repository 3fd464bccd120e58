package dev.openrec.serving.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.history.files.StoredJson;
import dev.openrec.serving.redis.connection.RedisAddress;
import dev.openrec.serving.redis.connection.RedisConnection;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One of a stream's several writers. It leaves a note of its own with each batch, and writes only while the stream's
 * {@link CommitMarker.EpochFence} lets it. After any failure, a new instance is needed.
 */
public final class SubtaskRedisWriter implements AutoCloseable {
    private static final int FORMAT = 1;
    private static final Duration MARKER_POLL_INTERVAL = Duration.ofMillis(50);
    private static final int MAX_MARKER_POLLS = 200;

    private final BatchTransaction transaction;
    private final StreamTransactionGuard guard;
    private final String key;
    private final int parallelism;
    private final String settings;
    private byte @Nullable [] lastNote;

    /** {@code published} is the last round of which the lane owes nothing. */
    record SubtaskMarker(int format, long revision, long published, int lanes) {}

    /** It is number {@code index} of a group of {@code lanes}, and makes its values under the given settings. */
    public SubtaskRedisWriter(RedisAddress redis, String group, int index, int lanes, String settings) {
        this.key = keyOf(group, index);
        this.parallelism = lanes;
        this.settings = settings;
        RedisConnection connection = RedisConnection.open(redis, BatchTransaction.REPLY_TIMEOUT_MILLIS);
        try {
            RedisEvictionMonitor evictions = new RedisEvictionMonitor(redis, connection);
            this.guard = new StreamTransactionGuard(redis, connection, evictions, key);
            this.transaction = new BatchTransaction(redis, connection, guard, evictions);
        } catch (OpenrecException e) {
            connection.close();
            throw e;
        }
    }

    /** The stream's. Throws {@link OutageException} if Redis has lost it or this lane's last batch. */
    public CommitMarker readCommitMarker() {
        transaction.link().checkStillMaster();
        guard.checkEvictions();
        Map<String, byte[]> stored = guard.read();
        // Redis may have evicted the receipt before this lane first read it. The coordinator soon sets it again.
        for (int polls = 0;
                isEvicting() && !stored.containsKey(CommitMarker.KEY) && polls < MAX_MARKER_POLLS;
                polls++) {
            Pauses.sleep(MARKER_POLL_INTERVAL);
            stored = guard.read();
        }
        return commitMarkerIn(stored);
    }

    /** As {@link ServingStore#isEvicting}. */
    public boolean isEvicting() {
        return guard.isEvicting();
    }

    /**
     * Applies the writes at once, and stamps snapshots with the revision. Returns false if the lane may lack input that
     * Redis's values were made from; the writes are then still owed.
     *
     * @param round the last whose input the lane has all of
     */
    public boolean write(List<RedisWrite> writes, long revision, long round, long published) {
        byte[] note = StoredJson.write(new SubtaskMarker(FORMAT, revision, published, parallelism));
        return transaction.run(
                writes,
                revision,
                new BatchTransaction.Last(key, note),
                stored -> {
                    CommitMarker.EpochFence gate =
                            requireNonNull(commitMarkerIn(stored).epochFence());
                    return round >= gate.inputEpoch()
                            && gate.batchJobToken()
                                    .equals(RedisOwnership.parseBatchJobToken(
                                            stored.get(RedisOwnership.BATCH_JOB_KEY)));
                },
                () -> lastNote = note);
    }

    @Override
    public void close() {
        transaction.link().close();
    }

    /** Whether no lane of the group owes anything of this round. */
    static boolean allHavePublished(RedisConnection connection, String group, long round) {
        for (int index = 0, lanes = 1; index < lanes; index++) {
            byte[] key = keyOf(group, index).getBytes(UTF_8);
            Optional<SubtaskMarker> note = connection
                    .call(jedis -> Optional.ofNullable(jedis.get(key)))
                    .flatMap(json -> StoredJson.readIfKnown(json, SubtaskMarker.class, FORMAT))
                    .filter(found -> found.published() >= round);
            if (note.isEmpty()) {
                return false;
            }
            lanes = note.get().lanes();
        }
        return true;
    }

    private CommitMarker commitMarkerIn(Map<String, byte[]> stored) {
        return Optional.ofNullable(stored.get(CommitMarker.KEY))
                .flatMap(CommitMarker::parse)
                .filter(marker ->
                        marker.epochFence() != null && marker.settings().equals(settings))
                .filter(marker -> lastNote == null || Arrays.equals(lastNote, stored.get(key)))
                .orElseThrow(guard::dataLostFailure);
    }

    private static String keyOf(String group, int index) {
        return CommitMarker.KEY + ":" + group + ":" + index;
    }
}
