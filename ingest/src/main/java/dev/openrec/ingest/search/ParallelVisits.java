package dev.openrec.ingest.search;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.commons.io.function.IOConsumer;

/** Visits the elements of a collection on all cores. */
final class ParallelVisits {
    private ParallelVisits() {}

    /** After a visit has failed, no other one starts. The failure is thrown once the running visits have ended. */
    static <T> void forEach(Collection<T> elements, IOConsumer<T> visitor) {
        AtomicReference<RuntimeException> failure = new AtomicReference<>();
        List.copyOf(elements).parallelStream().forEach(element -> {
            try {
                if (failure.get() == null) {
                    visitor.accept(element);
                }
            } catch (IOException e) {
                failure.compareAndSet(null, new UncheckedIOException(e));
            } catch (RuntimeException e) {
                failure.compareAndSet(null, e);
            }
        });
        RuntimeException first = failure.get();
        if (first != null) {
            throw first;
        }
    }
}
