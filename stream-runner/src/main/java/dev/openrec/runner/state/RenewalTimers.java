package dev.openrec.runner.state;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.store.DirtyKey;
import dev.openrec.core.store.StateKeyPrefix;
import dev.openrec.stream.state.DurableKeyValueStore.Entry;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The timers of the entities whose snapshots must be written again at a certain time. An entity has at most one timer. */
public final class RenewalTimers {
    private final BufferedStateStore store;

    /** No timer has a smaller key. Scans begin here, and so skip the deleted timers. */
    private byte[] scanStart = StateKeyPrefix.RENEWAL_TIMERS.start();

    RenewalTimers(BufferedStateStore store) {
        this.store = store;
    }

    /** Replaces the entity's timer. */
    void set(EntityRef entity, long epochSecond) {
        byte[] timeKey = timeKeyOf(entity);
        byte[] stored = store.get(timeKey);
        if (stored != null) {
            long before = new ByteReader(stored).number();
            if (before == epochSecond) {
                return;
            }
            store.remove(entity.writeTo(timersAt(before)).toBytes());
        }
        store.put(timeKey, new ByteWriter(8).number(epochSecond).toBytes());
        byte[] timer = entity.writeTo(timersAt(epochSecond)).toBytes();
        store.put(timer, BufferedStateStore.EMPTY);
        if (Arrays.compareUnsigned(timer, scanStart) < 0) {
            scanStart = timer;
        }
    }

    public boolean isAnyDue(long epochSecond) {
        return !nextDue(epochSecond, 1).isEmpty();
    }

    /** Removes and returns some of the timers that are due. The caller must flush them before the next commit. */
    public List<DirtyKey> takeDue(long epochSecond, int limit) {
        List<DirtyKey> due = new ArrayList<>();
        for (Entry timer : nextDue(epochSecond, limit)) {
            scanStart = timer.key();
            EntityRef entity = EntityRef.readFrom(new ByteReader(timer.key(), 1 + Long.BYTES));
            store.remove(timer.key());
            store.remove(timeKeyOf(entity));
            due.add(new DirtyKey.OfEntity(entity));
        }

        return due;
    }

    private List<Entry> nextDue(long epochSecond, int limit) {
        byte[] end = timersAt(epochSecond + 1).toBytes();
        if (Arrays.compareUnsigned(scanStart, end) >= 0) {
            return List.of();
        }
        List<Entry> due = store.scan(scanStart, end).nextEntries(limit);
        scanStart = due.isEmpty() ? end : due.get(0).key();
        return due;
    }

    private static byte[] timeKeyOf(EntityRef entity) {
        return entity.writeTo(StateKeyPrefix.RENEWAL_TIMES.key()).toBytes();
    }

    private static ByteWriter timersAt(long epochSecond) {
        return StateKeyPrefix.RENEWAL_TIMERS.key().fixed(epochSecond);
    }
}
