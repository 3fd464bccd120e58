package dev.openrec.stream.state;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Spreads work over the machine's cores. Unlike a parallel stream, it throws the very exception that the work did, and
 * only once no thread is at it any more.
 */
public final class ParallelTasks {
    /** Enough that no core waits long for the last one. */
    private static final int SHARES = 16 * Runtime.getRuntime().availableProcessors();

    private ParallelTasks() {}

    public static <T, R> List<R> map(List<T> inputs, Function<T, R> work) {
        List<R> results = new ArrayList<>(inputs.size());
        forEachInOrder(inputs, work, results::add);
        return results;
    }

    /** The calling thread takes each result in turn, while others are still at work on later ones. */
    public static <T, R> void forEachInOrder(List<T> inputs, Function<T, R> work, Consumer<R> taker) {
        int size = 1 + inputs.size() / SHARES;
        Deque<FutureTask<List<R>>> shares = new ArrayDeque<>();
        for (int from = 0; from < inputs.size(); from += size) {
            List<T> share = inputs.subList(from, Math.min(inputs.size(), from + size));
            shares.add(new FutureTask<>(() -> share.stream().map(work).toList()));
        }
        Queue<FutureTask<List<R>>> unclaimed = new ConcurrentLinkedQueue<>(shares);
        for (int helper = Math.min(shares.size() - 1, ForkJoinPool.getCommonPoolParallelism()); helper > 0; helper--) {
            ForkJoinPool.commonPool().execute(() -> {
                while (runOne(unclaimed)) {}
            });
        }
        try {
            while (!shares.isEmpty()) {
                if (shares.getFirst().isDone() || !runOne(unclaimed)) {
                    resultOf(shares.removeFirst()).forEach(taker);
                }
            }
        } finally {
            for (FutureTask<?> unwanted; (unwanted = unclaimed.poll()) != null; ) {
                unwanted.cancel(false);
            }
            shares.forEach(ParallelTasks::awaitQuietly);
        }
    }

    /** Begins work on a thread of its own. */
    public static <R> Future<R> start(String name, Callable<R> work) {
        FutureTask<R> task = new FutureTask<>(work);
        new Thread(task, name).start();
        return task;
    }

    /** Throws what the work did. */
    public static <R> R resultOf(Future<R> work) {
        try {
            return work.get();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    /** For work whose outcome no longer matters. */
    public static void awaitQuietly(Future<?> work) {
        try {
            work.get();
        } catch (ExecutionException | CancellationException unwanted) {
            // The caller has a failure of its own, or is giving up.
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static boolean runOne(Queue<? extends Runnable> unclaimed) {
        Runnable share = unclaimed.poll();
        if (share != null) {
            share.run();
        }
        return share != null;
    }
}
