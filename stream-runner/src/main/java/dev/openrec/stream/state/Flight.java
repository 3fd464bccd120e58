package dev.openrec.stream.state;

import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** A commit that another thread is writing. Until it has landed, its changes are read from here. */
final class Flight {
    private final List<KeyValues.Entry> changes;
    private final CompletableFuture<Void> writing;

    Flight(List<KeyValues.Entry> changes, Runnable write) {
        this.changes = changes;
        this.writing = CompletableFuture.runAsync(write, task -> new Thread(task, "commit").start());
    }

    boolean hasLanded() {
        return writing.isDone() && !writing.isCompletedExceptionally();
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
        try {
            writing.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    void awaitEnd() {
        writing.exceptionally(failure -> null).join();
    }
}
