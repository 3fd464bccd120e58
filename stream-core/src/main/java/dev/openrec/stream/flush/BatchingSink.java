package dev.openrec.stream.flush;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.serving.HBaseEntityRow;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.serving.hbase.HBaseEntityTables;
import dev.openrec.serving.redis.StreamRedisStore;
import dev.openrec.stream.metrics.StreamMetrics;
import dev.openrec.stream.runtime.StreamContext;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gathers an engine's Redis writes and HBase rows into batches of bounded size. A subclass gives each batch its
 * revision and writes it only if the engine's commit marker allows that.
 */
public abstract class BatchingSink {
    private static final int MAX_WRITES = 4000;
    private static final int MAX_BYTES = 4 << 20;

    /** Bounds a batch that grows beyond {@link #MAX_BYTES} to keep one user's event sets together. */
    private static final int MAX_BYTES_FOR_WHOLE_SETS = 4 * MAX_BYTES;

    /** Writes and rows that are stored under one revision. The writes end with a trim of each scene they add to. */
    protected record Batch(List<RedisWrite> writes, List<HBaseEntityRow> rows) {}

    protected final StreamContext context;
    private final Set<String> scenesAddedTo = new HashSet<>();
    private List<RedisWrite> writes = new ArrayList<>();
    private List<HBaseEntityRow> rows = new ArrayList<>();
    private long bytes;

    protected BatchingSink(StreamContext context) {
        this.context = context;
    }

    /** See {@link StreamRedisStore#isEvicting}. */
    public abstract boolean isEvicting();

    /** Sends the batch to Redis, and calls {@link #onWrittenToRedis} if Redis accepts it. */
    protected abstract void send(Batch batch);

    /** Sends a full batch. This may return before Redis has it, since the flush always ends with a {@link #send}. */
    protected void sendFull(Batch batch) {
        send(batch);
    }

    public final void add(RedisWrite write) {
        if (isFull() && !mustStayWithLastWrite(write)) {
            sendFull(takeBatch());
        }
        writes.add(write);
        bytes += bytesOf(write);
        if (write instanceof RedisWrite.OfNewItem item) {
            scenesAddedTo.add(item.scene());
        }
    }

    public final void add(HBaseEntityRow row) {
        if (isFull()) {
            sendFull(takeBatch());
        }
        rows.add(row);
        bytes += row.json() == null ? 0 : row.json().length;
    }

    /** Sends whatever has been added and not yet sent. */
    public final void flush() {
        if (!writes.isEmpty() || !rows.isEmpty()) {
            send(takeBatch());
        }
    }

    /** Ends the current batch, which may be empty. */
    protected final Batch takeBatch() {
        NewItemsRule rule = context.options().stateSettings().newItems();
        scenesAddedTo.forEach(scene -> writes.add(new RedisWrite.OfTrim(scene, rule)));
        scenesAddedTo.clear();
        Batch batch = new Batch(writes, rows);
        writes = new ArrayList<>();
        rows = new ArrayList<>();
        bytes = 0;
        return batch;
    }

    /**
     * Writes the batch's rows to HBase, and updates the metrics. HBase comes after Redis, because the next start learns
     * from the commit marker in Redis which revisions HBase may hold.
     */
    protected final void onWrittenToRedis(Batch batch, long revision, @Nullable HBaseEntityTables hbase) {
        StreamMetrics metrics = context.metrics();
        metrics.add(
                StreamMetrics.Counter.SNAPSHOTS,
                batch.writes().stream()
                        .filter(RedisWrite.OfSnapshot.class::isInstance)
                        .count());
        if (!batch.rows().isEmpty()) {
            int skipped = requireNonNull(hbase).write(batch.rows(), revision);
            if (skipped > 0 && metrics.get(StreamMetrics.Counter.HBASE_KEYS_TOO_LONG) == 0) {
                context.progress()
                        .warn("An id is too long for an HBase row key. Such records are left out of HBase only.");
            }
            metrics.add(StreamMetrics.Counter.HBASE_ROWS, batch.rows().size() - skipped);
            metrics.add(StreamMetrics.Counter.HBASE_KEYS_TOO_LONG, skipped);
        }
    }

    private boolean isFull() {
        return writes.size() + rows.size() >= MAX_WRITES || bytes >= MAX_BYTES;
    }

    /**
     * A Redis that evicts must get all members of a user's event sets in one batch. Otherwise it may evict the first
     * part of a set, and then serve the second part as the whole set.
     */
    private boolean mustStayWithLastWrite(RedisWrite write) {
        return isEvicting()
                && bytes < MAX_BYTES_FOR_WHOLE_SETS
                && write instanceof RedisWrite.OfMember next
                && !writes.isEmpty()
                && writes.get(writes.size() - 1) instanceof RedisWrite.OfMember last
                && userIdOf(last).equals(userIdOf(next));
    }

    private static String userIdOf(RedisWrite.OfMember write) {
        return RedisKeys.EventSetKey.of(write.key()).userId();
    }

    private static long bytesOf(RedisWrite write) {
        if (write instanceof RedisWrite.OfSnapshot snapshot) {
            return (long) snapshot.json().length + snapshot.compact().length;
        } else if (write instanceof RedisWrite.OfMember member) {
            return (long) member.key().length() + member.member().length();
        } else if (write instanceof RedisWrite.OfProfile profile && profile.json() != null) {
            return profile.json().length();
        } else if (write instanceof RedisWrite.OfNewItem item) {
            return item.scene().length() + 3L * item.item().identity().length();
        } else if (write instanceof RedisWrite.OfKeyGroup group) {
            return group.valuesByKey().values().stream()
                    .mapToLong(json -> json.length)
                    .sum();
        }
        return 0;
    }
}
