package dev.openrec.stores.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.core.serving.Write;
import dev.openrec.stores.files.StoredJson;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One of a stream's several writers. It leaves a note of its own with each batch, and writes only while the stream's
 * {@link Receipt.Gate} lets it. After any failure, a new instance is needed.
 */
public final class Lane implements AutoCloseable {
    private static final int FORMAT = 1;
    private static final Duration RECEIPT_POLL_INTERVAL = Duration.ofMillis(50);
    private static final int MOST_RECEIPT_POLLS = 200;

    private final BatchTransaction transaction;
    private final Guards guards;
    private final String key;
    private final int lanes;
    private final String settings;
    private byte @Nullable [] lastNote;

    /** {@code published} is the last round of which the lane owes nothing. */
    record Note(int format, long revision, long published, int lanes) {}

    /** It is number {@code index} of a group of {@code lanes}, and makes its values under the given settings. */
    public Lane(RedisAddress redis, String group, int index, int lanes, String settings) {
        this.key = keyOf(group, index);
        this.lanes = lanes;
        this.settings = settings;
        Link link = Link.open(redis, BatchTransaction.REPLY_TIMEOUT_MILLIS);
        try {
            Evictions evictions = new Evictions(redis, link);
            this.guards = new Guards(redis, link, evictions, key);
            this.transaction = new BatchTransaction(redis, link, guards, evictions);
        } catch (OpenrecException e) {
            link.close();
            throw e;
        }
    }

    /** The stream's. Throws {@link OutageException} if Redis has lost it or this lane's last batch. */
    public Receipt receipt() {
        transaction.link().checkStillMaster();
        guards.checkEvictions();
        Map<String, byte[]> stored = guards.read();
        // Redis may have evicted the receipt before this lane first read it. The coordinator soon sets it again.
        for (int polls = 0; isEvicting() && !stored.containsKey(Receipt.KEY) && polls < MOST_RECEIPT_POLLS; polls++) {
            Pauses.sleep(RECEIPT_POLL_INTERVAL);
            stored = guards.read();
        }
        return receiptIn(stored);
    }

    /** As {@link ServingStore#isEvicting}. */
    public boolean isEvicting() {
        return guards.isEvicting();
    }

    /**
     * Applies the writes at once, and stamps snapshots with the revision. Returns false if the lane may lack input that
     * Redis's values were made from; the writes are then still owed.
     *
     * @param round the last whose input the lane has all of
     */
    public boolean write(List<Write> writes, long revision, long round, long published) {
        byte[] note = StoredJson.write(new Note(FORMAT, revision, published, lanes));
        return transaction.run(
                writes,
                revision,
                new BatchTransaction.Last(key, note),
                stored -> {
                    Receipt.Gate gate = requireNonNull(receiptIn(stored).gate());
                    return round >= gate.round()
                            && gate.batchJob().equals(Origin.batchJobIn(stored.get(Origin.BATCH_KEY)));
                },
                () -> lastNote = note);
    }

    @Override
    public void close() {
        transaction.link().close();
    }

    /** Whether no lane of the group owes anything of this round. */
    static boolean havePublished(Link link, String group, long round) {
        for (int index = 0, lanes = 1; index < lanes; index++) {
            byte[] key = keyOf(group, index).getBytes(UTF_8);
            Optional<Note> note = link.call(jedis -> Optional.ofNullable(jedis.get(key)))
                    .flatMap(json -> StoredJson.readIfKnown(json, Note.class, FORMAT))
                    .filter(found -> found.published() >= round);
            if (note.isEmpty()) {
                return false;
            }
            lanes = note.get().lanes();
        }
        return true;
    }

    private Receipt receiptIn(Map<String, byte[]> stored) {
        return Optional.ofNullable(stored.get(Receipt.KEY))
                .flatMap(Receipt::parse)
                .filter(receipt -> receipt.gate() != null && receipt.settings().equals(settings))
                .filter(receipt -> lastNote == null || Arrays.equals(lastNote, stored.get(key)))
                .orElseThrow(guards::changed);
    }

    private static String keyOf(String group, int index) {
        return Receipt.KEY + ":" + group + ":" + index;
    }
}
