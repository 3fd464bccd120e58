package dev.openrec.serving.redis;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.history.files.StoredJson;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.serving.redis.connection.RedisAddress;
import dev.openrec.serving.redis.connection.RedisConnection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Each batch is one transaction, which Redis runs only if the last receipt and the origin are still there. */
public final class RedisServingStore implements ServingStore {

    private static final String KEYS_REPLACED = "the keys of the wrong type are gone, and their sets may lack members";

    private final RedisAddress redis;
    private final RedisOwnership ownership;
    private final boolean adopt;
    private final RedisConnection connection;
    private final RedisEvictionMonitor evictions;
    private final StreamTransactionGuard guard;
    private final WrongTypeKeyRegistry wrongTypes;
    private final BatchTransaction transaction;

    /** As {@link CommitMarker#republishReason}. */
    private final @Nullable String republishReason;

    private boolean hasWritten;
    private byte @Nullable [] lastMarker;
    private byte @Nullable [] claimedOwner;
    private byte @Nullable [] lastBatchJobToken;

    public RedisServingStore(RedisAddress redis, RedisOwnership ownership, boolean adopt) {
        this.redis = redis;
        this.ownership = ownership;
        this.adopt = adopt;
        this.connection = RedisConnection.open(redis, BatchTransaction.REPLY_TIMEOUT_MILLIS);
        this.wrongTypes = new WrongTypeKeyRegistry(redis, connection);
        try {
            this.evictions = new RedisEvictionMonitor(redis, connection);
            if (evictions.status() == RedisEvictionMonitor.Status.ENDED) {
                this.republishReason = "Redis has evicted keys, and now has room for them";
                evictions.clearStatus();
            } else {
                this.republishReason = wrongTypes.areAllReplaced() ? KEYS_REPLACED : null;
            }
            this.guard = new StreamTransactionGuard(redis, connection, evictions, CommitMarker.KEY);
            this.transaction = new BatchTransaction(redis, connection, guard, evictions);
            lastBatchJobToken = guard.read().get(RedisOwnership.BATCH_JOB_KEY);
        } catch (OpenrecException e) {
            close();
            throw e;
        }
    }

    @Override
    public Optional<CommitMarker> readCommitMarker() {
        lastMarker = guard.read().get(CommitMarker.KEY);
        Optional<CommitMarker> stored = Optional.ofNullable(lastMarker).flatMap(CommitMarker::parse);
        if (stored.isEmpty() && isEvicting() && claimedOwner != null) {
            return Optional.of(
                    CommitMarker.of(0, false, "").withRepublishReason("Redis has evicted the stream's receipt"));
        }
        return stored.map(marker -> republishReason == null ? marker : marker.withRepublishReason(republishReason));
    }

    @Override
    public boolean isClaimed() {
        return connection.call(jedis -> jedis.exists(RedisOwnership.KEY));
    }

    @Override
    public boolean anySnapshotMatches(Predicate<String> test) {
        try (RedisReader reader = new RedisReader(redis)) {
            for (Iterator<List<String>> pages = reader.scanKeys(RedisKeys.ANY_SNAPSHOT); pages.hasNext(); ) {
                if (anyMatches(reader, pages.next(), test)) {
                    return true;
                }
            }
            return false;
        }
    }

    @Override
    public void claim() {
        if (adopt) {
            ownership.adopt();
        } else {
            ownership.claim();
        }
        claimedOwner = Optional.ofNullable(guard.read().get(RedisOwnership.KEY)).orElseThrow(guard::dataLostFailure);
    }

    @Override
    public boolean write(List<RedisWrite> writes, CommitMarker marker) {
        byte[] receiptJson = StoredJson.write(marker);
        boolean written = transaction.run(
                writes,
                marker.revision(),
                new BatchTransaction.Last(CommitMarker.KEY, receiptJson),
                stored -> {
                    byte[] before = lastBatchJobToken;
                    lastBatchJobToken = batchJobTokenIfIntact(stored);
                    return Arrays.equals(before, lastBatchJobToken);
                },
                () -> lastMarker = receiptJson);
        if (written && !hasWritten) {
            hasWritten = true;
            // If anything was lacking, the receipt now says so, and the notes that said so can go.
            evictions.save();
            if (!marker.complete()) {
                wrongTypes.forgetReplaced();
            }
        }
        return written;
    }

    @Override
    public void checkIntact() {
        connection.checkStillMaster();
        guard.checkEvictions();
        batchJobTokenIfIntact(guard.read());
        if (wrongTypes.areAllReplaced()) {
            throw new OutageException("In Redis at " + redis + ", " + KEYS_REPLACED);
        }
    }

    @Override
    public List<String> problems() {
        List<String> problems = new ArrayList<>();
        if (isEvicting()) {
            problems.add(evictions.problem()
                    + " The stream serves new events meanwhile, and then publishes everything again.");
        }
        wrongTypes.problem().ifPresent(problems::add);
        return problems;
    }

    @Override
    public boolean isEvicting() {
        return guard.isEvicting();
    }

    /** As {@link #readBatchJobToken} was when this instance was made, if it has not written since. */
    public String lastBatchJobToken() {
        return RedisOwnership.parseBatchJobToken(lastBatchJobToken);
    }

    /** The token of the last batch job to begin writing, for a {@link CommitMarker.EpochFence}. Fails if the last receipt is gone. */
    public String readBatchJobToken() {
        return RedisOwnership.parseBatchJobToken(batchJobTokenIfIntact(guard.read()));
    }

    /** Whether no {@link SubtaskRedisWriter} of these groups owes anything of this round. */
    public boolean allSubtasksHavePublished(List<String> groups, long round) {
        return groups.stream().allMatch(group -> SubtaskRedisWriter.allHavePublished(connection, group, round));
    }

    @Override
    public void checkHistoryNotRolledBack() {
        ownership.newestImport().checkIsInHistory();
    }

    @Override
    public void recordHistory(List<HistoryFile> files) {
        ownership.newestImport().note(files);
    }

    @Override
    public void forgetNewestImport() {
        ownership.newestImport().forget();
    }

    @Override
    public void close() {
        connection.close();
    }

    private byte @Nullable [] batchJobTokenIfIntact(Map<String, byte[]> stored) {
        if (!Arrays.equals(stored.get(CommitMarker.KEY), lastMarker)
                || !Arrays.equals(stored.get(RedisOwnership.KEY), claimedOwner)) {
            throw guard.dataLostFailure();
        }
        return stored.get(RedisOwnership.BATCH_JOB_KEY);
    }

    /** Reads a few at a time, since a snapshot can be large. */
    private static boolean anyMatches(RedisReader reader, List<String> keys, Predicate<String> test) {
        for (int from = 0, to = 1; from < keys.size(); from = to, to *= 2) {
            if (reader.readStrings(keys.subList(from, Math.min(to, keys.size()))).stream()
                    .anyMatch(json -> json.exists() && test.test(json.text()))) {
                return true;
            }
        }
        return false;
    }
}
