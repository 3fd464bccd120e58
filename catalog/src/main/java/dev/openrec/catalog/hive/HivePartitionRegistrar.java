package dev.openrec.catalog.hive;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.time.Backoff;
import dev.openrec.core.time.DayRange;
import dev.openrec.history.log.HistoryFile;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * Adds Hive partitions for the days that a job writes history to. A failure never fails the job: the registrar reports
 * it and, while the job runs, retries all pending days.
 */
public final class HivePartitionRegistrar implements AutoCloseable {
    private static final int SECONDS_TO_WAIT_WHEN_STOPPING = 5;
    public static final String REMEDY =
            " Nothing is lost; 'openrec catalog " + OptionNameInMessage.REGISTER_PARTITIONS + "' adds what is missing.";

    private final HiveHistoryTables hive;
    private final ProgressListener progress;
    private final BooleanSupplier jobIsStopping;

    private final CountDownLatch finished = new CountDownLatch(1);
    private final Set<String> foldersSeen = new HashSet<>();
    private final Map<EntityType, DayRange> pending = new EnumMap<>(EntityType.class);
    private volatile boolean closing;

    private String lastFailure = "";

    private HivePartitionRegistrar(HiveHistoryTables hive, ProgressListener progress, BooleanSupplier jobIsStopping) {
        this.jobIsStopping = jobIsStopping;
        this.hive = hive;
        this.progress = progress;
    }

    /** Registers the days of a finished job, with one attempt on the caller's thread. */
    public static void registerOnce(HiveHistoryTables hive, List<HistoryFile> written, ProgressListener progress) {
        HivePartitionRegistrar registrar = new HivePartitionRegistrar(hive, progress, () -> false);
        registrar.offer(written);
        registrar.beginClosing();
        registrar.work();
    }

    /**
     * Starts a background thread for a long-running job. All days are pending at first, because the previous run may
     * have been killed before it registered its days.
     */
    public static HivePartitionRegistrar start(
            HiveHistoryTables hive, ProgressListener progress, BooleanSupplier jobIsStopping) {
        HivePartitionRegistrar registrar = new HivePartitionRegistrar(hive, progress, jobIsStopping);
        registrar.pending.putAll(HiveHistoryTables.everyTable(DayRange.ALL));
        Thread thread = new Thread(registrar::work, "hive-partitions");
        thread.setDaemon(true);
        thread.start();
        return registrar;
    }

    /** Queues the days of these files, without waiting for Hive. */
    public synchronized void offer(List<HistoryFile> written) {
        for (HistoryFile file : written) {
            if (foldersSeen.add(file.folder())) {
                file.day().ifPresent(day -> pending.merge(file.entityType(), DayRange.only(day), DayRange::span));
                notifyAll();
            }
        }
    }

    /** Waits for one last attempt at the pending days. Once the job is told to stop, waits only a few seconds. */
    @Override
    public void close() {
        beginClosing();
        try {
            int secondsWhileStopping = 0;
            while (!finished.await(1, TimeUnit.SECONDS)) {
                if (jobIsStopping.getAsBoolean() && ++secondsWhileStopping == SECONDS_TO_WAIT_WHEN_STOPPING) {
                    progress.warn("Stopped without waiting for Hive." + REMEDY);
                    return;
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void work() {
        try {
            Backoff backoff = new Backoff(Duration.ofSeconds(1), Duration.ofMinutes(1));
            for (Map<EntityType, DayRange> days = take(); !days.isEmpty(); days = take()) {
                if (register(days)) {
                    backoff.reset();
                } else if (!putBackAndWait(days, backoff.next())) {
                    progress.warn("Hive does not have the new days. " + lastFailure + REMEDY);
                    return;
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            finished.countDown();
        }
    }

    private boolean register(Map<EntityType, DayRange> days) {
        try {
            // Report no progress here: the job shows its own progress bar.
            int added = hive.registerPartitions(days, ProgressListener.SILENT).stream()
                    .mapToInt(plan -> plan.missing().size())
                    .sum();
            if (added > 0 || !lastFailure.isEmpty()) {
                progress.note("Registered " + added + (added == 1 ? " partition" : " partitions") + " in Hive.");
            }
            lastFailure = "";
            return true;
        } catch (RuntimeException e) {
            String failure = hive.address()
                    .masked(requireNonNullElse(e.getMessage(), e.toString()))
                    .replaceFirst("\\.?$", ".");
            if (!failure.equals(lastFailure) && !closing) {
                progress.warn("Hive does not have the new days yet. " + failure + " Going on, and trying again.");
            }
            lastFailure = failure;
            return false;
        }
    }

    private synchronized void beginClosing() {
        closing = true;
        notifyAll();
    }

    /** Waits for pending days and takes them. Returns none once the registrar is closing and nothing is pending. */
    private synchronized Map<EntityType, DayRange> take() throws InterruptedException {
        while (pending.isEmpty() && !closing) {
            wait();
        }
        Map<EntityType, DayRange> days = new EnumMap<>(pending);
        pending.clear();
        return days;
    }

    /** Queues the days again and waits before the retry. Returns false instead if the registrar is closing. */
    private synchronized boolean putBackAndWait(Map<EntityType, DayRange> days, Duration time)
            throws InterruptedException {
        if (closing) {
            return false;
        }
        days.forEach((type, more) -> pending.merge(type, more, DayRange::span));
        long end = System.nanoTime() + time.toNanos();
        for (long left = time.toNanos(); left > 0 && !closing; left = end - System.nanoTime()) {
            TimeUnit.NANOSECONDS.timedWait(this, left);
        }
        return true;
    }
}
