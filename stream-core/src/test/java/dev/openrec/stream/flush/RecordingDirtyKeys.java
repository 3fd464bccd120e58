package dev.openrec.stream.flush;

import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.serving.RedisWrite;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.TreeSet;

/** An engine that only records what its scheduler asks of it. A key "u/x" is flushed with the snapshot "u". */
public final class RecordingDirtyKeys implements FlushScheduler.DirtyKeys<String> {
    public final FlushScheduler<String> scheduler;
    final List<String> flushed = new ArrayList<>();
    final TreeSet<String> stored = new TreeSet<>();
    boolean caughtUp = true;
    private Iterator<String> pass;
    private long now;

    public RecordingDirtyKeys(FlushScheduler.Timers<String> timers) {
        scheduler = new FlushScheduler<>(this, timers, () -> now);
    }

    public void writeLargeSnapshot(String key) {
        scheduler.onSnapshotWritten(
                key, new RedisWrite.OfSnapshot(new EntityRef(EntityKind.USER, key), new byte[0], new byte[0], true));
    }

    /** Sets the clock, and returns the keys that are flushed as due. */
    public List<String> flushAt(long millis) {
        now = millis;
        flushed.clear();
        scheduler.flushDue();
        return List.copyOf(flushed);
    }

    List<String> finishBulkFlush() {
        flushed.clear();
        while (scheduler.isBulkFlushPending()) {
            scheduler.continueBulkFlush();
        }
        return List.copyOf(flushed);
    }

    @Override
    public boolean canFlush() {
        return caughtUp;
    }

    @Override
    public void flushLive(Collection<String> keys) {
        flushed.addAll(keys);
    }

    @Override
    public void store(Collection<String> keys) {
        stored.addAll(keys);
    }

    /** Like a pass over Flink's state, this one misses the keys that are stored after it began. */
    @Override
    public boolean flushSomeStored() {
        pass = pass == null ? List.copyOf(stored).iterator() : pass;
        if (!pass.hasNext()) {
            pass = null;
            return false;
        }
        String key = pass.next();
        stored.remove(key);
        return flushed.add(key);
    }

    @Override
    public boolean republishSome() {
        flushed.add("everything");
        return false;
    }

    @Override
    public String snapshotKeyOf(String key) {
        return key.replaceFirst("/.*", "");
    }
}
