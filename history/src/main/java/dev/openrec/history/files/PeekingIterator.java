package dev.openrec.history.files;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An iterator that computes one element ahead, so that a caller can look at the next element without taking it. */
public abstract class PeekingIterator<T> implements Iterator<T> {
    private @Nullable T ahead;
    private boolean ended;

    /** Returns the next element, or null at the end. It is not called again after it has returned null. */
    protected abstract @Nullable T computeNext();

    /** Iterates over what the supplier returns, until it returns null. */
    public static <T> PeekingIterator<T> generate(Supplier<@Nullable T> next) {
        return new PeekingIterator<>() {
            @Override
            protected @Nullable T computeNext() {
                return next.get();
            }
        };
    }

    public static <T> PeekingIterator<T> of(Iterator<T> source) {
        return mapping(source, element -> element);
    }

    public static <S, T> PeekingIterator<T> mapping(Iterator<S> source, Function<S, T> mapper) {
        return generate(() -> source.hasNext() ? mapper.apply(source.next()) : null);
    }

    /** Joins the iterators that the mapper returns. It maps an element only when the previous one's results are used up. */
    public static <S, T> PeekingIterator<T> flatMapping(Iterator<S> source, Function<S, Iterator<T>> mapper) {
        return new PeekingIterator<>() {
            private Iterator<T> results = Collections.emptyIterator();

            @Override
            protected @Nullable T computeNext() {
                while (!results.hasNext() && source.hasNext()) {
                    results = mapper.apply(source.next());
                }
                return results.hasNext() ? results.next() : null;
            }
        };
    }

    public static <T> PeekingIterator<T> filtering(Iterator<T> source, Predicate<T> test) {
        return generate(() -> {
            while (source.hasNext()) {
                T element = source.next();
                if (test.test(element)) {
                    return element;
                }
            }
            return null;
        });
    }

    /**
     * Maps each group of adjacent elements with the same key to one result. A result may read its group lazily, until
     * the next result is requested. The elements that it has not read by then are skipped.
     */
    public static <S, T> PeekingIterator<T> groupAdjacent(
            Iterator<S> sorted, Function<S, ?> key, Function<PeekingIterator<S>, T> mapper) {
        PeekingIterator<S> source = of(sorted);
        return new PeekingIterator<>() {
            private PeekingIterator<S> group = of(Collections.emptyIterator());

            @Override
            protected @Nullable T computeNext() {
                group.forEachRemaining(unread -> {});
                if (!source.hasNext()) {
                    return null;
                }
                Object groupKey = key.apply(source.peek());
                Predicate<S> inGroup = element -> groupKey.equals(key.apply(element));
                group = generate(() -> source.nextIf(inGroup));
                return mapper.apply(group);
            }
        };
    }

    @Override
    public final boolean hasNext() {
        if (ahead == null && !ended) {
            ahead = computeNext();
            ended = ahead == null;
        }
        return ahead != null;
    }

    @Override
    public final T next() {
        T next = peek();
        ahead = null;
        return next;
    }

    public final T peek() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        return requireNonNull(ahead);
    }

    /** Takes the next element if there is one and it passes the test. Returns null otherwise. */
    public final @Nullable T nextIf(Predicate<T> test) {
        return hasNext() && test.test(peek()) ? next() : null;
    }
}
