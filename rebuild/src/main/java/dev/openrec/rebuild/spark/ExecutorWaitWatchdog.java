package dev.openrec.rebuild.spark;

import dev.openrec.core.ProgressListener;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkContext;

/**
 * Tells the user when a job is waiting for an executor, and stops Spark after a timeout. By itself, Spark would wait
 * for ever and report that only in its log.
 */
final class ExecutorWaitWatchdog implements AutoCloseable {
    private static final String TIMEOUT = "spark.openrec.executorTimeout";
    private static final long NOTE_AFTER_SECONDS = 15;

    private final SparkContext spark;
    private final ProgressListener progress;
    private final long timeoutSeconds;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private long waitedSeconds;
    private volatile boolean timedOut;

    ExecutorWaitWatchdog(SparkContext spark, ProgressListener progress) {
        this.spark = spark;
        this.progress = progress;
        this.timeoutSeconds = spark.getConf().getTimeAsSeconds(TIMEOUT, "10min");
    }

    void start() {
        var unused = timer.scheduleWithFixedDelay(this::checkOnce, 1, 1, TimeUnit.SECONDS);
    }

    /** Returns the error message if this watchdog has stopped Spark. */
    Optional<String> timeoutMessage() {
        return timedOut
                ? Optional.of(spark.master() + " gave no executor for " + timeoutSeconds + " s (" + TIMEOUT
                        + "). Check that a worker has the cores and spark.executor.memory free, and can reach this"
                        + " driver at " + spark.getConf().get("spark.driver.host") + " (spark.driver.host).")
                : Optional.empty();
    }

    @Override
    public void close() {
        timer.shutdown();
    }

    private void checkOnce() {
        // The driver is listed among the executors.
        boolean starved = spark.statusTracker().getActiveJobIds().length > 0
                && spark.statusTracker().getExecutorInfos().length <= 1;
        waitedSeconds = starved ? waitedSeconds + 1 : 0;
        if (timeoutSeconds > 0 && waitedSeconds >= timeoutSeconds) {
            timedOut = true;
            spark.stop();
        } else if (waitedSeconds == NOTE_AFTER_SECONDS) {
            progress.note("Waiting for " + spark.master() + " to give an executor.");
        }
    }
}
