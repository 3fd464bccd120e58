package dev.openrec.stream.run;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.serving.EntityRow;
import dev.openrec.core.serving.Keys;
import dev.openrec.core.serving.NewItems;
import dev.openrec.core.serving.Write;
import dev.openrec.stores.hbase.RowStore;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes and rows that go to the stores together, under one revision. */
public final class Batch {
    private static final int MOST_WRITES = 4000;
    private static final int MOST_BYTES = 4 << 20;

    /** No user may have all the memory, whatever {@link #mustAlsoTake} would like. */
    private static final int MOST_BYTES_FOR_WHOLE_SETS = 4 * MOST_BYTES;

    private final List<Write> writes = new ArrayList<>();
    private final List<EntityRow> rows = new ArrayList<>();
    private final Set<String> scenesAddedTo = new HashSet<>();
    private long bytes;

    public void add(Write write) {
        writes.add(write);
        if (write instanceof Write.OfSnapshot snapshot) {
            bytes += snapshot.json().length;
        } else if (write instanceof Write.OfProfile profile && profile.json() != null) {
            bytes += profile.json().length();
        } else if (write instanceof Write.OfNewItem item) {
            scenesAddedTo.add(item.scene());
            bytes += item.scene().length() + 3L * item.item().identity().length();
        } else if (write instanceof Write.OfLists lists) {
            bytes += lists.jsonByScene().values().stream()
                    .mapToLong(json -> json.length)
                    .sum();
        } else if (write instanceof Write.OfMember member) {
            bytes += member.key().length() + member.member().length();
        }
    }

    public void add(EntityRow row) {
        rows.add(row);
        bytes += row.json() == null ? 0 : row.json().length;
    }

    public boolean isEmpty() {
        return writes.isEmpty() && rows.isEmpty();
    }

    public boolean isFull() {
        return writes.size() + rows.size() >= MOST_WRITES || bytes >= MOST_BYTES;
    }

    /**
     * Whether the write and the one before it are members of the same user's sets. A Redis that evicts must get those
     * together, or it may drop the first part of a set and serve the second.
     */
    public boolean mustAlsoTake(Write write) {
        return bytes < MOST_BYTES_FOR_WHOLE_SETS
                && write instanceof Write.OfMember next
                && !writes.isEmpty()
                && writes.get(writes.size() - 1) instanceof Write.OfMember last
                && Keys.SetOfUser.of(last.key())
                        .userId()
                        .equals(Keys.SetOfUser.of(next.key()).userId());
    }

    /** They end with a trim of each scene that they add to. */
    public List<Write> writes(NewItems rule) {
        scenesAddedTo.forEach(scene -> writes.add(new Write.OfTrim(scene, rule)));
        scenesAddedTo.clear();
        return writes;
    }

    /** Once Redis has taken the writes. */
    public void finish(@Nullable RowStore rowStore, long revision, Context context) {
        Vitals vitals = context.vitals();
        vitals.add(
                Vitals.Count.SNAPSHOTS,
                writes.stream().filter(Write.OfSnapshot.class::isInstance).count());
        if (!rows.isEmpty()) {
            int leftOut = requireNonNull(rowStore).write(rows, revision);
            if (leftOut > 0 && vitals.get(Vitals.Count.HBASE_KEYS_TOO_LONG) == 0) {
                context.progress()
                        .note("An id is too long for an HBase row key. Such records go everywhere but there.");
            }
            vitals.add(Vitals.Count.HBASE_ROWS, rows.size() - leftOut);
            vitals.add(Vitals.Count.HBASE_KEYS_TOO_LONG, leftOut);
        }
    }
}
