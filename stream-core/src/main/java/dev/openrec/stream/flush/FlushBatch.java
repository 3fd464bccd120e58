package dev.openrec.stream.flush;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.serving.HBaseEntityRow;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.serving.hbase.EntityRowStore;
import dev.openrec.stream.metrics.StreamMetrics;
import dev.openrec.stream.runtime.StreamContext;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes and rows that go to the stores together, under one revision. */
public final class FlushBatch {
    private static final int MAX_WRITES = 4000;
    private static final int MAX_BYTES = 4 << 20;

    /** No user may have all the memory, whatever {@link #mustAlsoTake} would like. */
    private static final int MAX_BYTES_FOR_WHOLE_SETS = 4 * MAX_BYTES;

    private final List<RedisWrite> writes = new ArrayList<>();
    private final List<HBaseEntityRow> rows = new ArrayList<>();
    private final Set<String> scenesAddedTo = new HashSet<>();
    private long bytes;

    public void add(RedisWrite write) {
        writes.add(write);
        if (write instanceof RedisWrite.OfSnapshot snapshot) {
            bytes += snapshot.json().length;
        } else if (write instanceof RedisWrite.OfProfile profile && profile.json() != null) {
            bytes += profile.json().length();
        } else if (write instanceof RedisWrite.OfNewItem item) {
            scenesAddedTo.add(item.scene());
            bytes += item.scene().length() + 3L * item.item().identity().length();
        } else if (write instanceof RedisWrite.OfLists group) {
            bytes += group.jsonByScene().values().stream()
                    .mapToLong(json -> json.length)
                    .sum();
        } else if (write instanceof RedisWrite.OfMember member) {
            bytes += member.key().length() + member.member().length();
        }
    }

    public void add(HBaseEntityRow row) {
        rows.add(row);
        bytes += row.json() == null ? 0 : row.json().length;
    }

    public boolean isEmpty() {
        return writes.isEmpty() && rows.isEmpty();
    }

    public boolean isFull() {
        return writes.size() + rows.size() >= MAX_WRITES || bytes >= MAX_BYTES;
    }

    /**
     * Whether the write and the one before it are members of the same user's sets. A Redis that evicts must get those
     * together, or it may drop the first part of a set and serve the second.
     */
    public boolean mustAlsoTake(RedisWrite write) {
        return bytes < MAX_BYTES_FOR_WHOLE_SETS
                && write instanceof RedisWrite.OfMember next
                && !writes.isEmpty()
                && writes.get(writes.size() - 1) instanceof RedisWrite.OfMember last
                && RedisKeys.EventSetKey.of(last.key())
                        .userId()
                        .equals(RedisKeys.EventSetKey.of(next.key()).userId());
    }

    /** They end with a trim of each scene that they add to. */
    public List<RedisWrite> writes(NewItemsRule rule) {
        scenesAddedTo.forEach(scene -> writes.add(new RedisWrite.OfTrim(scene, rule)));
        scenesAddedTo.clear();
        return writes;
    }

    /** Once Redis has taken the writes. */
    public void finish(@Nullable EntityRowStore rowStore, long revision, StreamContext context) {
        StreamMetrics metrics = context.metrics();
        metrics.add(
                StreamMetrics.Counter.SNAPSHOTS,
                writes.stream().filter(RedisWrite.OfSnapshot.class::isInstance).count());
        if (!rows.isEmpty()) {
            int leftOut = requireNonNull(rowStore).write(rows, revision);
            if (leftOut > 0 && metrics.get(StreamMetrics.Counter.HBASE_KEYS_TOO_LONG) == 0) {
                context.progress()
                        .note("An id is too long for an HBase row key. Such records go everywhere but there.");
            }
            metrics.add(StreamMetrics.Counter.HBASE_ROWS, rows.size() - leftOut);
            metrics.add(StreamMetrics.Counter.HBASE_KEYS_TOO_LONG, leftOut);
        }
    }
}
