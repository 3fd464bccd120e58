package dev.openrec.rebuild;

import dev.openrec.core.Progress;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkContext;

/** Spark waits for an executor for ever, and says so only in its log. This tells the user, and stops it in the end. */
final class ExecutorWatch implements AutoCloseable {
    private static final String TIMEOUT = "spark.openrec.executorTimeout";
    private static final long QUIET_SECONDS = 15;

    private final SparkContext spark;
    private final Progress progress;
    private final long timeoutSeconds;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private long waitedSeconds;
    private volatile boolean gaveUp;

    ExecutorWatch(SparkContext spark, Progress progress) {
        this.spark = spark;
        this.progress = progress;
        this.timeoutSeconds = spark.getConf().getTimeAsSeconds(TIMEOUT, "10min");
    }

    void start() {
        var unused = timer.scheduleWithFixedDelay(this::look, 1, 1, TimeUnit.SECONDS);
    }

    /** Why Spark was stopped, if this stopped it. */
    Optional<String> complaint() {
        return gaveUp
                ? Optional.of(spark.master() + " gave no executor for " + timeoutSeconds + " s (" + TIMEOUT
                        + "). Check that a worker has the cores and spark.executor.memory free, and can reach this"
                        + " driver at " + spark.getConf().get("spark.driver.host") + " (spark.driver.host).")
                : Optional.empty();
    }

    @Override
    public void close() {
        timer.shutdown();
    }

    private void look() {
        // The driver is listed among the executors.
        boolean starved = spark.statusTracker().getActiveJobIds().length > 0
                && spark.statusTracker().getExecutorInfos().length <= 1;
        waitedSeconds = starved ? waitedSeconds + 1 : 0;
        if (timeoutSeconds > 0 && waitedSeconds >= timeoutSeconds) {
            gaveUp = true;
            spark.stop();
        } else if (waitedSeconds == QUIET_SECONDS) {
            progress.note("Waiting for " + spark.master() + " to give an executor.");
        }
    }
}
