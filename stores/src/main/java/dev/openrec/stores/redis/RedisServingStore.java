package dev.openrec.stores.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.serving.Keys;
import dev.openrec.core.serving.Write;
import dev.openrec.stores.files.StoredJson;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Each batch is one transaction, which Redis runs only if the last receipt and the origin are still there. */
public final class RedisServingStore implements ServingStore {
    private static final byte[] RECEIPT = Receipt.KEY.getBytes(UTF_8);
    private static final byte[] ORIGIN = Origin.KEY.getBytes(UTF_8);

    private static final byte[] BATCH = Origin.BATCH_KEY.getBytes(UTF_8);
    private final RedisAddress redis;
    private final Origin origin;
    private final boolean adopt;
    private final Link link;
    private final BatchTransaction transaction;
    private byte @Nullable [] lastReceipt;
    private byte @Nullable [] claimedOrigin;
    private byte @Nullable [] lastBatchJob;

    public RedisServingStore(RedisAddress redis, Origin origin, boolean adopt) {
        this.redis = redis;
        this.origin = origin;
        this.adopt = adopt;
        this.link = Link.open(redis, BatchTransaction.REPLY_TIMEOUT_MILLIS);
        this.transaction = new BatchTransaction(redis, link, new byte[][] {RECEIPT, ORIGIN, BATCH});
        try {
            lastBatchJob =
                    link.call(jedis -> Optional.ofNullable(jedis.get(BATCH))).orElse(null);
        } catch (OpenrecException e) {
            close();
            throw e;
        }
    }

    @Override
    public Optional<Receipt> receipt() {
        lastReceipt =
                link.call(jedis -> Optional.ofNullable(jedis.get(RECEIPT))).orElse(null);
        return Optional.ofNullable(lastReceipt).flatMap(Receipt::parse);
    }

    @Override
    public boolean isClaimed() {
        return link.call(jedis -> jedis.exists(ORIGIN));
    }

    @Override
    public boolean hasSnapshotThat(Predicate<String> test) {
        try (RedisReader reader = new RedisReader(redis)) {
            for (Iterator<List<String>> pages = reader.keyPages(Keys.ANY_SNAPSHOT); pages.hasNext(); ) {
                if (anyPasses(reader, pages.next(), test)) {
                    return true;
                }
            }
            return false;
        }
    }

    @Override
    public void claim() {
        if (adopt) {
            origin.adopt();
        } else {
            origin.claim();
        }
        claimedOrigin =
                link.call(jedis -> Optional.ofNullable(jedis.get(ORIGIN))).orElseThrow(transaction::changed);
    }

    @Override
    public boolean write(List<Write> writes, Receipt receipt) {
        byte[] receiptJson = StoredJson.write(receipt);
        return transaction.run(
                writes,
                receipt.revision(),
                Step.set(Receipt.KEY, receiptJson),
                guards -> {
                    byte[] before = lastBatchJob;
                    lastBatchJob = batchJobIfIntact(guards);
                    return Arrays.equals(before, lastBatchJob);
                },
                () -> lastReceipt = receiptJson);
    }

    @Override
    public void checkIntact() {
        link.checkStillMaster();
        batchJobIfIntact(transaction.readGuards());
    }

    /** As {@link #batchJob} was when this instance was made, if it has not written since. */
    public String lastBatchJob() {
        return Origin.batchJobIn(lastBatchJob);
    }

    /** The token of the last batch job to begin writing, for a {@link Receipt.Gate}. Fails if the last receipt is gone. */
    public String batchJob() {
        return Origin.batchJobIn(batchJobIfIntact(transaction.readGuards()));
    }

    /** Whether no {@link Lane} of these groups owes anything of this round. */
    public boolean havePublished(List<String> groups, long round) {
        return groups.stream().allMatch(group -> Lane.havePublished(link, group, round));
    }

    @Override
    public void close() {
        link.close();
    }

    private byte @Nullable [] batchJobIfIntact(List<byte[]> stored) {
        if (!Arrays.equals(stored.get(0), lastReceipt) || !Arrays.equals(stored.get(1), claimedOrigin)) {
            throw transaction.changed();
        }
        return stored.get(2);
    }

    /** Reads a few at a time, since a snapshot can be large. */
    private static boolean anyPasses(RedisReader reader, List<String> keys, Predicate<String> test) {
        for (int from = 0, to = 1; from < keys.size(); from = to, to *= 2) {
            if (reader.values(keys.subList(from, Math.min(to, keys.size()))).stream()
                    .anyMatch(json -> json.exists() && test.test(json.text()))) {
                return true;
            }
        }
        return false;
    }
}
