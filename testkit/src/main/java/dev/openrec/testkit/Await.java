package dev.openrec.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** Polls until another process or thread makes a condition true. The timeout only keeps a broken test from hanging. */
public final class Await {
    private static final long PATIENCE_SECONDS = 180;

    private Await() {}

    public static void until(Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
        while (!condition.call()) {
            assertThat(deadline - System.nanoTime())
                    .as("time left for the awaited moment")
                    .isPositive();
            Thread.sleep(10);
        }
    }
}
