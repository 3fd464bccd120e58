package dev.openrec.stream.state;

import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** A commit that another thread is writing. Until it has landed, its changes are read from here. */
final class Flight {
    private final List<KeyValues.Entry> changes;
    private final Future<Boolean> writing;
    private volatile boolean landed;

    Flight(List<KeyValues.Entry> changes, Runnable write) {
        this.changes = changes;
        this.writing = Parallel.begin("commit", () -> {
            write.run();
            landed = true;
            return true;
        });
    }

    boolean hasLanded() {
        return landed;
    }

    /** The first change at or after the key. */
    KeyValues.@Nullable Entry firstFrom(byte[] key) {
        int found = Collections.binarySearch(
                changes,
                new KeyValues.Entry(key, null),
                Comparator.comparing(KeyValues.Entry::key, Arrays::compareUnsigned));
        int index = found >= 0 ? found : -found - 1;
        return index < changes.size() ? changes.get(index) : null;
    }

    boolean touches(byte[] from, byte[] to) {
        KeyValues.Entry first = firstFrom(from);
        return first != null && Arrays.compareUnsigned(first.key(), to) < 0;
    }

    /** Throws what the writing did. */
    void await() {
        Parallel.resultOf(writing);
    }

    void awaitEnd() {
        Parallel.awaitEnd(writing);
    }
}
