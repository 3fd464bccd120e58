package dev.openrec.stores.redis;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.core.serving.Keys;
import dev.openrec.core.serving.Write;
import dev.openrec.stores.files.StoredJson;
import dev.openrec.stores.history.HistoryFile;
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
    private final Origin origin;
    private final boolean adopt;
    private final Link link;
    private final Evictions evictions;
    private final Guards guards;
    private final WrongTypeKeys wrongTypes;
    private final BatchTransaction transaction;

    /** As {@link Receipt#lacks}. */
    private final @Nullable String lacks;

    private boolean hasWritten;
    private byte @Nullable [] lastReceipt;
    private byte @Nullable [] claimedOrigin;
    private byte @Nullable [] lastBatchJob;

    public RedisServingStore(RedisAddress redis, Origin origin, boolean adopt) {
        this.redis = redis;
        this.origin = origin;
        this.adopt = adopt;
        this.link = Link.open(redis, BatchTransaction.REPLY_TIMEOUT_MILLIS);
        this.wrongTypes = new WrongTypeKeys(redis, link);
        try {
            this.evictions = new Evictions(redis, link);
            if (evictions.status() == Evictions.Status.ENDED) {
                this.lacks = "Redis has evicted keys, and now has room for them";
                evictions.forget();
            } else {
                this.lacks = wrongTypes.areAllReplaced() ? KEYS_REPLACED : null;
            }
            this.guards = new Guards(redis, link, evictions, Receipt.KEY);
            this.transaction = new BatchTransaction(redis, link, guards, evictions);
            lastBatchJob = guards.read().get(Origin.BATCH_KEY);
        } catch (OpenrecException e) {
            close();
            throw e;
        }
    }

    @Override
    public Optional<Receipt> receipt() {
        lastReceipt = guards.read().get(Receipt.KEY);
        Optional<Receipt> stored = Optional.ofNullable(lastReceipt).flatMap(Receipt::parse);
        if (stored.isEmpty() && isEvicting() && claimedOrigin != null) {
            return Optional.of(Receipt.of(0, false, "").lacking("Redis has evicted the stream's receipt"));
        }
        return stored.map(receipt -> lacks == null ? receipt : receipt.lacking(lacks));
    }

    @Override
    public boolean isClaimed() {
        return link.call(jedis -> jedis.exists(Origin.KEY));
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
        claimedOrigin = Optional.ofNullable(guards.read().get(Origin.KEY)).orElseThrow(guards::changed);
    }

    @Override
    public boolean write(List<Write> writes, Receipt receipt) {
        byte[] receiptJson = StoredJson.write(receipt);
        boolean written = transaction.run(
                writes,
                receipt.revision(),
                new BatchTransaction.Last(Receipt.KEY, receiptJson),
                stored -> {
                    byte[] before = lastBatchJob;
                    lastBatchJob = batchJobIfIntact(stored);
                    return Arrays.equals(before, lastBatchJob);
                },
                () -> lastReceipt = receiptJson);
        if (written && !hasWritten) {
            hasWritten = true;
            // If anything was lacking, the receipt now says so, and the notes that said so can go.
            evictions.save();
            if (!receipt.complete()) {
                wrongTypes.forgetReplaced();
            }
        }
        return written;
    }

    @Override
    public void checkIntact() {
        link.checkStillMaster();
        guards.checkEvictions();
        batchJobIfIntact(guards.read());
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
        return guards.isEvicting();
    }

    /** As {@link #batchJob} was when this instance was made, if it has not written since. */
    public String lastBatchJob() {
        return Origin.batchJobIn(lastBatchJob);
    }

    /** The token of the last batch job to begin writing, for a {@link Receipt.Gate}. Fails if the last receipt is gone. */
    public String batchJob() {
        return Origin.batchJobIn(batchJobIfIntact(guards.read()));
    }

    /** Whether no {@link Lane} of these groups owes anything of this round. */
    public boolean havePublished(List<String> groups, long round) {
        return groups.stream().allMatch(group -> Lane.havePublished(link, group, round));
    }

    @Override
    public void checkNewestImportIsInHistory() {
        origin.newestImport().checkIsInHistory();
    }

    @Override
    public void noteNewestImport(List<HistoryFile> files) {
        origin.newestImport().note(files);
    }

    @Override
    public void forgetNewestImport() {
        origin.newestImport().forget();
    }

    @Override
    public void close() {
        link.close();
    }

    private byte @Nullable [] batchJobIfIntact(Map<String, byte[]> stored) {
        if (!Arrays.equals(stored.get(Receipt.KEY), lastReceipt)
                || !Arrays.equals(stored.get(Origin.KEY), claimedOrigin)) {
            throw guards.changed();
        }
        return stored.get(Origin.BATCH_KEY);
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
