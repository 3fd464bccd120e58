package dev.openrec.bench;

import java.util.Arrays;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** The latencies of a call that is repeated, in milliseconds. */
record Latencies(double median, double p99) {
    private static final int CALLERS = 16;

    /** Makes one call after another. */
    static Latencies of(Callable<?> call, int count) throws Exception {
        double[] millis = new double[count];
        for (int i = 0; i < count; i++) {
            long start = System.nanoTime();
            call.call();
            millis[i] = (System.nanoTime() - start) / 1e6;
        }
        return summarize(millis);
    }

    /** Starts calls at a fixed rate. Each is timed from when it was due, so the time that it waits for a caller counts too. */
    static Latencies atRate(Callable<?> call, int perSecond, int seconds)
            throws InterruptedException, ExecutionException {
        double[] millis = new double[perSecond * seconds];
        AtomicInteger next = new AtomicInteger();
        long start = System.nanoTime();
        Callable<Boolean> caller = () -> {
            for (int i = next.getAndIncrement(); i < millis.length; i = next.getAndIncrement()) {
                long due = start + i * 1_000_000_000L / perSecond;
                while (System.nanoTime() - due < 0) {
                    LockSupport.parkNanos(due - System.nanoTime());
                }
                call.call();
                millis[i] = (System.nanoTime() - due) / 1e6;
            }
            return true;
        };
        ExecutorService threads = Executors.newFixedThreadPool(CALLERS);
        try {
            for (Future<Boolean> finished : threads.invokeAll(Collections.nCopies(CALLERS, caller))) {
                finished.get();
            }
        } finally {
            threads.shutdown();
        }
        return summarize(millis);
    }

    private static Latencies summarize(double[] millis) {
        Arrays.sort(millis);
        return new Latencies(millis[millis.length / 2], millis[millis.length * 99 / 100]);
    }

    @Override
    public String toString() {
        return BenchmarkResultTable.text("median %.2f ms, p99 %.2f ms", median, p99);
    }
}
