package dev.openrec.stores.folder;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.Progress;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.files.StoredJson;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.hadoop.fs.FileStatus;

/**
 * A turn that its holder must keep renewing, so that it works on HDFS and passes on from a process that has frozen.
 *
 * <p>Each claimant has a file of its own, and holds the lease if that is the only one. The holder touches its file
 * every second. A claimant that sees no touch for ten seconds, by its own clock, deletes the file; the old holder finds
 * that out at its next {@link #check}. No two clocks are compared.
 */
public final class Lease implements Turn {
    static final Duration TERM = Duration.ofSeconds(10);
    private static final int FORMAT = 1;
    private static final long RENEWAL_MILLIS = 1000;
    private static final long LOOK_MILLIS = 100;

    private final Location file;
    private final ScheduledExecutorService renewer = Executors.newSingleThreadScheduledExecutor(task -> {
        Thread thread = new Thread(task, "lease");
        thread.setDaemon(true);
        return thread;
    });

    /** @param seat something that only one live process can have, such as a locked folder; empty if there is none */
    record Holder(int format, String process, String seat) {}

    /** A claim on a lease, as last renewed. */
    public record Claim(String process, Instant renewed) {
        /** By this machine's clock, and so only for telling people. */
        public boolean looksAliveAt(Instant now) {
            return renewed.plus(TERM).isAfter(now);
        }
    }

    private Lease(Location file) {
        this.file = file;
        var unused = renewer.scheduleWithFixedDelay(this::renew, RENEWAL_MILLIS, RENEWAL_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** A holder with the same {@code seat} must have ended, and is not waited for. */
    static Lease take(Location folder, String seat, Consumer<String> whenBusy, Progress progress) throws IOException {
        Location file = folder.resolve(UUID.randomUUID() + ".json");
        while (true) {
            for (FileStatus other : folder.list()) {
                outlast(folder.resolve(other.getPath().getName()), seat, whenBusy, progress);
            }
            try (OutputStream out = file.create()) {
                out.write(StoredJson.write(new Holder(FORMAT, Turn.thisProcess(), seat)));
            }
            if (folder.list().size() == 1) {
                return new Lease(file);
            }
            // Two claimants met. Both step back, for different times.
            file.deleteAll();
            sleep(ThreadLocalRandom.current().nextLong(RENEWAL_MILLIS));
        }
    }

    static Optional<Claim> claimIn(Location folder) throws IOException {
        return folder.list().stream()
                .max(Comparator.comparingLong(FileStatus::getModificationTime))
                .map(file -> new Claim(
                        holderIn(folder.resolve(file.getPath().getName())).process(),
                        Instant.ofEpochMilli(file.getModificationTime())));
    }

    @Override
    public void check() throws IOException {
        if (!file.exists()) {
            throw new OpenrecException("This process has lost its lease in " + file.parent()
                    + claimIn(file.parent())
                            .map(claim -> " to " + claim.process())
                            .orElse("")
                    + ". It was paused for over " + TERM.toSeconds()
                    + " s, or the lease was deleted. It stops without writing.");
        }
    }

    @Override
    public void close() throws IOException {
        renewer.shutdownNow();
        file.deleteAll();
    }

    private void renew() {
        try {
            file.fileSystem().setTimes(file.path(), System.currentTimeMillis(), -1);
        } catch (IOException unrenewed) {
            // The job meets the same outage, or the loss of the file, at its next check.
        }
    }

    /** Returns once the file is gone. */
    private static void outlast(Location other, String seat, Consumer<String> whenBusy, Progress progress)
            throws IOException {
        Holder holder = holderIn(other);
        boolean ended = !seat.isEmpty() && seat.equals(holder.seat());
        if (!ended) {
            progress.note(
                    "Waiting up to " + TERM.toSeconds() + " s to see whether " + holder.process() + " still runs.");
        }
        try {
            long renewed = other.modifiedMillis();
            boolean told = false;
            long quietSince = System.nanoTime();
            while (!ended) {
                sleep(LOOK_MILLIS);
                long lookedAt = System.nanoTime();
                long latest = other.modifiedMillis();
                if (latest != renewed) {
                    if (!told) {
                        whenBusy.accept(holderIn(other).process());
                    }
                    told = true;
                    renewed = latest;
                    quietSince = System.nanoTime();
                }
                ended = lookedAt - quietSince > TERM.toNanos();
            }
            other.deleteAll();
        } catch (FileNotFoundException released) {
            // Its holder gave it up.
        }
    }

    /** The file may be half written, or just gone. */
    private static Holder holderIn(Location file) {
        try {
            return StoredJson.read(file.readAll(), Holder.class, FORMAT);
        } catch (IOException e) {
            return new Holder(FORMAT, "an unknown process", "");
        }
    }

    private static void sleep(long millis) throws InterruptedIOException {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for a lease");
        }
    }
}
