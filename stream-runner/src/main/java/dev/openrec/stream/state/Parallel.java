package dev.openrec.stream.state;

import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;

/** Spreads work over the machine's cores. */
public final class Parallel {
    private Parallel() {}

    /**
     * The results, in order. Unlike a parallel stream alone, it throws the very exception that the work did, and only
     * once no thread is at it any more.
     */
    public static <T, R> List<R> map(List<T> inputs, Function<T, R> work) {
        AtomicReference<Throwable> failure = new AtomicReference<>();
        List<R> results = inputs.parallelStream()
                .<R>mapMulti((input, result) -> {
                    try {
                        if (failure.get() == null) {
                            result.accept(work.apply(input));
                        }
                    } catch (RuntimeException | Error e) {
                        failure.compareAndSet(null, e);
                    }
                })
                .toList();
        if (failure.get() instanceof RuntimeException unchecked) {
            throw unchecked;
        } else if (failure.get() instanceof Error error) {
            throw error;
        }
        return results;
    }
}
