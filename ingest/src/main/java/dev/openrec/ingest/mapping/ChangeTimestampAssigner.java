package dev.openrec.ingest.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.Digests;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Dates the changes of one partition or import, so that those of one row resolve in the order in which they were written.
 *
 * <p>A delete wins over any version with the same {@code occurredAt}. But a transaction that deletes a row and inserts it again gives both changes one time. So such an insert is moved a millisecond past the delete, and the row's later changes are moved as far as they need. The changes of other rows keep their times.
 */
final class ChangeTimestampAssigner {
    private static final int MAX_ROWS = 20_000;

    /** The last change of each row that was deleted lately, oldest first. Ids are hashed, since they may be long. */
    private final Map<Long, Change> lastChanges = new LinkedHashMap<>();

    /** Stands in for the rows that are not remembered, because there were too many, or because they came before a restart. */
    private @Nullable DeleteTimeRange forgotten;

    /** Covers both the forgotten and the remembered rows. */
    private @Nullable DeleteTimeRange deletes;

    private long maxMillis;

    /** {@code ownMillis} is the time that the change came with, and {@code millis} is its {@code occurredAt}. */
    private record Change(long ownMillis, long millis, boolean deleted) {

        DeleteTimeRange range() {
            return new DeleteTimeRange(ownMillis, millis);
        }
    }

    /** Continues after the changes that an earlier assigner has dated, given its {@link #snapshot}. */
    ChangeTimestampAssigner(@Nullable ChangeTimestamps earlier) {
        if (earlier != null) {
            forgotten = earlier.deletes();
            deletes = earlier.deletes();
            maxMillis = earlier.maxMillis();
        }
    }

    ChangeTimestamps snapshot() {
        return new ChangeTimestamps(maxMillis, deletes);
    }

    /** Notes the {@code occurredAt} of a valid change. An invalid one may lie far in the future, and must not date later tombstones. */
    void accept(long millis) {
        maxMillis = Math.max(maxMillis, millis);
    }

    /** Returns the {@code occurredAt} of a change. One that is older than its row's last change keeps its time, since it has been sent again. */
    long next(long ownMillis, String id, boolean deleted) {
        Change last = lastChanges.isEmpty() ? null : lastChanges.get(hashOf(id));
        if (last == null && forgotten != null && forgotten.contains(ownMillis)) {
            last = new Change(ownMillis, forgotten.toMillis(), true);
        }
        if (last == null) {
            return deleted ? remember(id, new Change(ownMillis, ownMillis, true)) : ownMillis;
        }
        if (ownMillis < last.ownMillis()) {
            return ownMillis;
        }
        return remember(
                id,
                new Change(
                        ownMillis, Math.max(ownMillis, last.millis() + (last.deleted() && !deleted ? 1 : 0)), deleted));
    }

    /** Returns the {@code occurredAt} of a Kafka record with a null value, or nothing if the row is deleted already. */
    OptionalLong nextTombstone(long kafkaMillis, String id) {
        Change last = lastChanges.get(hashOf(id));
        if (last != null && last.deleted()) {
            return OptionalLong.empty();
        }
        // A tombstone does not say when the source deleted the row, and the source's clock may be ahead of Kafka's.
        // So it is dated no earlier than any change before it. An own time of 0 lets any later insert win.
        long millis = Math.max(Math.max(kafkaMillis, maxMillis), last == null ? 0 : last.millis());
        if (forgotten != null && forgotten.contains(millis)) {
            millis = forgotten.toMillis();
        }
        return OptionalLong.of(remember(id, new Change(0, millis, true)));
    }

    private long remember(String id, Change change) {
        long hash = hashOf(id);
        lastChanges.remove(hash);
        lastChanges.put(hash, change);
        deletes = change.range().mergedWith(deletes);
        if (lastChanges.size() > MAX_ROWS) {
            Iterator<Change> oldest = lastChanges.values().iterator();
            forgotten = oldest.next().range().mergedWith(forgotten);
            oldest.remove();
        }
        return change.millis();
    }

    private static long hashOf(String id) {
        return ByteBuffer.wrap(Digests.md5().digest(id.getBytes(UTF_8))).getLong();
    }
}
