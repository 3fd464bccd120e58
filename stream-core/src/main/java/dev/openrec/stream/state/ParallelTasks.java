package dev.openrec.stream.state;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Runs the stream's work on all cores. Unlike a parallel stream, it rethrows a task's own exception, and does so only
 * after every other task has stopped.
 */
public final class ParallelTasks {
    private static final int CORES = Runtime.getRuntime().availableProcessors();

    /** Chunks are small, so that no core waits long for the last one. */
    private static final int CHUNKS = 16 * CORES;

    /** The calling thread works too, so it needs one worker fewer than there are cores. */
    private static final int WORKER_COUNT = Math.max(1, CORES - 1);

    private static final ExecutorService WORKERS = Executors.newFixedThreadPool(WORKER_COUNT, daemons("stream-worker"));
    private static final ExecutorService IO_THREADS = Executors.newCachedThreadPool(daemons("stream-io"));

    private ParallelTasks() {}

    public static <T, R> List<R> map(List<T> inputs, Function<T, R> work) {
        List<R> results = new ArrayList<>(inputs.size());
        forEachInOrder(inputs, work, results::add);
        return results;
    }

    /** Works like {@link #map}, for a few long tasks. Each core takes one input at a time. */
    public static <T, R> List<R> mapOneByOne(List<T> inputs, Function<T, R> work) {
        List<R> results = new ArrayList<>(inputs.size());
        forEachInChunks(inputs, 1, work, results::add);
        return results;
    }

    /** Passes the results to the consumer in input order, on the calling thread, while workers compute later ones. */
    public static <T, R> void forEachInOrder(List<T> inputs, Function<T, R> work, Consumer<R> consumer) {
        forEachInChunks(inputs, 1 + inputs.size() / CHUNKS, work, consumer);
    }

    private static <T, R> void forEachInChunks(List<T> inputs, int size, Function<T, R> work, Consumer<R> consumer) {
        Deque<FutureTask<List<R>>> chunks = new ArrayDeque<>();
        for (int from = 0; from < inputs.size(); from += size) {
            List<T> chunk = inputs.subList(from, Math.min(inputs.size(), from + size));
            chunks.add(new FutureTask<>(() -> chunk.stream().map(work).toList()));
        }
        Queue<FutureTask<List<R>>> unclaimed = new ConcurrentLinkedQueue<>(chunks);
        for (int worker = 0; worker < Math.min(chunks.size() - 1, WORKER_COUNT); worker++) {
            WORKERS.execute(() -> {
                while (runOne(unclaimed)) {}
            });
        }
        try {
            while (!chunks.isEmpty()) {
                if (chunks.getFirst().isDone() || !runOne(unclaimed)) {
                    resultOf(chunks.removeFirst()).forEach(consumer);
                }
            }
        } finally {
            for (FutureTask<?> unwanted; (unwanted = unclaimed.poll()) != null; ) {
                unwanted.cancel(false);
            }
            chunks.forEach(ParallelTasks::awaitQuietly);
        }
    }

    /** Starts blocking I/O on a thread of its own, so that it holds up no worker. */
    public static <R> Future<R> start(Callable<R> task) {
        return IO_THREADS.submit(task);
    }

    /** Waits for the task, and rethrows its own exception if it failed. */
    public static <R> R resultOf(Future<R> task) {
        try {
            return task.get();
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

    /** Waits up to {@code timeout} for the task, and returns whether it has ended. */
    public static boolean endsWithin(Future<?> task, Duration timeout) {
        try {
            task.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException ignored) {
            // The caller learns of a failure from resultOf.
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
        return task.isDone();
    }

    /** Waits for a task whose outcome does not matter. */
    public static void awaitQuietly(Future<?> task) {
        try {
            task.get();
        } catch (ExecutionException | CancellationException ignored) {
            // The caller has a failure of its own, or is giving up.
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static boolean runOne(Queue<? extends Runnable> unclaimed) {
        Runnable chunk = unclaimed.poll();
        if (chunk != null) {
            chunk.run();
        }
        return chunk != null;
    }

    private static ThreadFactory daemons(String name) {
        AtomicInteger count = new AtomicInteger();
        return task -> {
            Thread thread = new Thread(task, name + "-" + count.incrementAndGet());
            thread.setDaemon(true);
            return thread;
        };
    }
}
