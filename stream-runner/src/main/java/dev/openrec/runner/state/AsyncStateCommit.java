package dev.openrec.runner.state;

import dev.openrec.stream.state.DurableKeyValueStore;
import dev.openrec.stream.state.ParallelTasks;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** A commit that another thread is writing. Until it has landed, its changes are read from here. */
final class AsyncStateCommit {
    private final List<DurableKeyValueStore.Entry> changes;
    private final Future<Boolean> writing;
    private volatile boolean written;

    AsyncStateCommit(List<DurableKeyValueStore.Entry> changes, Runnable write) {
        this.changes = changes;
        this.writing = ParallelTasks.start(() -> {
            write.run();
            written = true;
            return true;
        });
    }

    boolean isWritten() {
        return written;
    }

    /** The first change at or after the key. */
    DurableKeyValueStore.@Nullable Entry firstFrom(byte[] key) {
        int found = Collections.binarySearch(
                changes,
                new DurableKeyValueStore.Entry(key, null),
                Comparator.comparing(DurableKeyValueStore.Entry::key, Arrays::compareUnsigned));
        int index = found >= 0 ? found : -found - 1;
        return index < changes.size() ? changes.get(index) : null;
    }

    boolean touches(byte[] from, byte[] to) {
        DurableKeyValueStore.Entry first = firstFrom(from);
        return first != null && Arrays.compareUnsigned(first.key(), to) < 0;
    }

    /** Throws what the writing did. */
    void await() {
        ParallelTasks.resultOf(writing);
    }

    void awaitEnd() {
        ParallelTasks.awaitQuietly(writing);
    }
}
