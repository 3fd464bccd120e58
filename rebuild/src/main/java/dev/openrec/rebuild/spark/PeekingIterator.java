package dev.openrec.rebuild.spark;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** An iterator that computes one element ahead, and can show it without taking it. */
public abstract class PeekingIterator<T> implements Iterator<T> {
    private @Nullable T ahead;
    private boolean ended;

    /** The next element, or null at the end. It is not called again after that. */
    protected abstract @Nullable T computeNext();

    public static <S, T> PeekingIterator<T> mapping(Iterator<S> source, Function<S, T> mapper) {
        return new PeekingIterator<>() {
            @Override
            protected @Nullable T computeNext() {
                return source.hasNext() ? mapper.apply(source.next()) : null;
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

    /** Takes the next element if there is one and it passes the test. */
    public final @Nullable T nextIf(Predicate<T> test) {
        return hasNext() && test.test(peek()) ? next() : null;
    }

    /**
     * One result for each run of elements with the same key. A result may read its run later, until {@code hasNext} is
     * next called; what it has left unread is then passed over.
     */
    public static <S, T> PeekingIterator<T> groupAdjacent(
            Iterator<S> sorted, Function<S, ?> key, Function<PeekingIterator<S>, T> mapper) {
        PeekingIterator<S> source = mapping(sorted, element -> element);
        return new PeekingIterator<>() {
            private Iterator<S> run = Collections.emptyIterator();

            @Override
            protected @Nullable T computeNext() {
                run.forEachRemaining(unread -> {});
                if (!source.hasNext()) {
                    return null;
                }
                PeekingIterator<S> next = source.nextGroup(key);
                run = next;
                return mapper.apply(next);
            }
        };
    }

    /** The elements from here on that have the same key as the next one. Taking them advances this cursor. */
    private PeekingIterator<T> nextGroup(Function<T, ?> key) {
        Object first = key.apply(peek());
        Predicate<T> inRun = element -> first.equals(key.apply(element));
        return new PeekingIterator<>() {
            @Override
            protected @Nullable T computeNext() {
                return PeekingIterator.this.nextIf(inRun);
            }
        };
    }
}
