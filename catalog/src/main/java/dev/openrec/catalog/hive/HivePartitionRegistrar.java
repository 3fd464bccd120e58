package dev.openrec.catalog.hive;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.ProgressListener;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.time.DayRange;
import dev.openrec.history.log.HistoryFile;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * Registers the days that a job writes to. It never fails the job: after any failure it says so and, while the job goes
 * on, tries again with all that it owes.
 */
public final class HivePartitionRegistrar implements AutoCloseable {
    private static final Duration FIRST_WAIT = Duration.ofSeconds(1);
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);
    public static final String REMEDY =
            " Nothing is lost; 'openrec catalog --register-partitions' adds what is missing.";

    private final HiveHistoryTables hive;
    private final ProgressListener progress;
    private final BooleanSupplier jobIsStopping;

    private final CountDownLatch finished = new CountDownLatch(1);
    private final Set<String> foldersSeen = new HashSet<>();
    private final Map<EntityType, DayRange> pending = new EnumMap<>(EntityType.class);
    private boolean closing;

    private String lastFailure = "";

    private HivePartitionRegistrar(HiveHistoryTables hive, ProgressListener progress, BooleanSupplier hurried) {
        this.jobIsStopping = hurried;
        this.hive = hive;
        this.progress = progress;
    }

    /** For a job that has finished: one attempt, on the caller's thread. */
    public static void registerOnce(HiveHistoryTables hive, List<HistoryFile> written, ProgressListener progress) {
        HivePartitionRegistrar registrar = new HivePartitionRegistrar(hive, progress, () -> false);
        registrar.offer(written);
        registrar.beginClosing();
        registrar.work();
    }

    /** For a job that goes on. It may have been killed, last time, before it had registered its days, so all are owed. */
    public static HivePartitionRegistrar start(
            HiveHistoryTables hive, ProgressListener progress, BooleanSupplier hurried) {
        HivePartitionRegistrar registrar = new HivePartitionRegistrar(hive, progress, hurried);
        registrar.pending.putAll(HiveHistoryTables.everyTable(DayRange.ALL));
        Thread thread = new Thread(registrar::work, "hive-partitions");
        thread.setDaemon(true);
        thread.start();
        return registrar;
    }

    /** Returns at once. */
    public synchronized void offer(List<HistoryFile> written) {
        for (HistoryFile file : written) {
            if (foldersSeen.add(file.folder())) {
                file.day().ifPresent(day -> pending.merge(file.entityType(), DayRange.only(day), DayRange::span));
                notifyAll();
            }
        }
    }

    /** Waits for one more attempt, if anything is owed; but only a moment, once the job is hurried. */
    @Override
    public void close() {
        beginClosing();
        try {
            int secondsOnceHurried = 5;
            while (!finished.await(1, TimeUnit.SECONDS)) {
                if (jobIsStopping.getAsBoolean() && --secondsOnceHurried == 0) {
                    progress.note("Stopped without waiting for Hive." + REMEDY);
                    return;
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void work() {
        try {
            Duration wait = FIRST_WAIT;
            for (Map<EntityType, DayRange> days = take(); !days.isEmpty(); days = take()) {
                if (register(days)) {
                    wait = FIRST_WAIT;
                } else if (putBackAndWait(days, wait)) {
                    wait = Collections.min(List.of(wait.multipliedBy(2), LONGEST_WAIT));
                } else {
                    progress.note("Hive does not have the new days. " + lastFailure + REMEDY);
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
            // The job has a progress bar of its own.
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
            if (!failure.equals(lastFailure) && !isClosing()) {
                progress.note("Hive does not have the new days yet. " + failure + " Going on, and trying again.");
            }
            lastFailure = failure;
            return false;
        }
    }

    private synchronized void beginClosing() {
        closing = true;
        notifyAll();
    }

    private synchronized boolean isClosing() {
        return closing;
    }

    /** Empty once it is closing, and nothing is owed. */
    private synchronized Map<EntityType, DayRange> take() throws InterruptedException {
        while (pending.isEmpty() && !closing) {
            wait();
        }
        Map<EntityType, DayRange> days = new EnumMap<>(pending);
        pending.clear();
        return days;
    }

    /** Returns false if that was the last attempt. */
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
