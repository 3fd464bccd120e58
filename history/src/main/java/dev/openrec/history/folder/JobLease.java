package dev.openrec.history.folder;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.history.files.ExclusiveFileLock;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.VersionedJsonDocuments;
import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * The exclusive right to run one kind of job in a data folder. The holder must keep renewing the lease, so it works on
 * HDFS and can be taken over from a frozen process.
 *
 * <p>The lease is a folder that contains one uniquely named file. A claimant renames a folder of its own onto the lease
 * folder, which the file system refuses while another holder's file is there. The holder touches its file every second.
 * A claimant that sees no change for ten seconds deletes the file, and the old holder notices at its next {@link
 * #checkHeld}. Each process measures time only on its own clock.
 *
 * <p>NFS and SMB clients cache {@code stat} results and listings for up to a minute. Ownership is therefore decided
 * only by the rename and by opening the file, which both reach the server. A stale listing only causes a wait.
 */
public final class JobLease implements Closeable {
    private static final Duration TERM = Duration.ofSeconds(10);
    private static final String UNKNOWN_PROCESS = "an unknown process";
    private static final int FORMAT = 1;
    private static final long RENEWAL_MILLIS = 1000;
    private static final long POLL_MILLIS = 100;

    /** Twice the default of NFS's {@code acdirmax}, which is how long a cached listing can be stale. */
    private static final Duration LONGEST_UNLISTED = Duration.ofMinutes(2);

    private final FileLocation file;
    private final HolderDocument holder;
    private @Nullable ExclusiveFileLock fileLock;
    private final ScheduledExecutorService renewer = Executors.newSingleThreadScheduledExecutor(task -> {
        Thread thread = new Thread(task, "lease");
        thread.setDaemon(true);
        return thread;
    });

    /**
     * The content of the holder's file.
     *
     * @param holderId names something that only one live process can own, such as a locked folder; empty if there is
     *     none
     * @param renewedMillis 0 if only the file's modification time shows renewals
     */
    record HolderDocument(
            int format,
            String process,
            @JsonProperty("seat") String holderId,
            long renewedMillis) {
        byte[] renewedAt(long millis) {
            return VersionedJsonDocuments.write(new HolderDocument(format, process, holderId, millis));
        }
    }

    /** The holder's file at one moment. Every renewal changes this state. */
    private record FileState(HolderDocument holder, long modifiedMillis) {
        static FileState of(FileLocation file) throws IOException {
            byte[] content = file.readAll();
            return new FileState(
                    // The holder may be rewriting the file just now.
                    VersionedJsonDocuments.readIfKnown(content, HolderDocument.class, FORMAT)
                            .orElse(new HolderDocument(FORMAT, UNKNOWN_PROCESS, "", 0)),
                    file.modifiedMillis());
        }

        Claim claim() {
            return new Claim(holder.process(), Instant.ofEpochMilli(Math.max(holder.renewedMillis(), modifiedMillis)));
        }
    }

    /** Who holds a lease, and when the lease was last renewed. */
    public record Claim(String process, Instant renewed) {
        /** Only an estimate, because it compares two machines' clocks. It never decides who holds the lease. */
        public boolean looksAliveAt(Instant now) {
            return renewed.plus(TERM).isAfter(now);
        }
    }

    private JobLease(FileLocation file, HolderDocument holder) {
        this.file = file;
        this.holder = holder;
        var unused = renewer.scheduleWithFixedDelay(this::renew, RENEWAL_MILLIS, RENEWAL_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** Waits for the lease. A holder with the same {@code holderId} must have ended, so it is replaced at once. */
    static JobLease acquire(FileLocation folder, String holderId, Consumer<String> whenBusy, ProgressListener progress)
            throws IOException {
        long listedAt = System.nanoTime();
        while (true) {
            for (String other : folder.allNames()) {
                awaitRelease(folder.resolve(other), holderId, whenBusy, progress);
                listedAt = System.nanoTime();
            }
            HolderDocument holder = new HolderDocument(FORMAT, thisProcess(), holderId, 0);
            String name = UUID.randomUUID() + ".json";
            FileLocation own = folder.parent().resolve(folder.name() + "-" + UUID.randomUUID());
            own.resolve(name).write(VersionedJsonDocuments.write(holder));
            try {
                own.moveReplacing(folder);
                return new JobLease(folder.resolve(name), holder);
            } catch (IOException refused) {
                own.deleteRecursively();
                if (System.nanoTime() - listedAt > LONGEST_UNLISTED.toNanos()) {
                    throw refused;
                }
            }
            sleep(POLL_MILLIS);
        }
    }

    /**
     * Acquires the lease of a job on a local or mounted disk. The file lock excludes other processes on this machine,
     * and lets a job start at once after another was killed. The lease excludes other machines, because a mount with
     * {@code nolock}, {@code local_lock} or {@code nobrl} does not send locks to its server.
     */
    static JobLease acquireWithFileLock(
            FileLocation lockFile, FileLocation folder, Consumer<String> whenBusy, ProgressListener progress)
            throws IOException {
        Path path = lockFile.file().toPath();
        lockFile.parent().createFolder();
        Optional<ExclusiveFileLock> locked = ExclusiveFileLock.tryAcquire(path);
        if (locked.isEmpty()) {
            whenBusy.accept(claimIn(folder).map(Claim::process).orElse(UNKNOWN_PROCESS));
        }
        while (locked.isEmpty()) {
            sleep(POLL_MILLIS);
            locked = ExclusiveFileLock.tryAcquire(path);
        }
        try {
            // Any earlier holder of this file lock has ended, so the lock serves as the holder id.
            String holderId = thisHost() + " " + lockFile + " "
                    + Files.readAttributes(path, BasicFileAttributes.class).fileKey();
            JobLease lease = acquire(folder, holderId, whenBusy, progress);
            lease.fileLock = locked.get();
            return lease;
        } catch (IOException | RuntimeException e) {
            locked.get().close();
            throw e;
        }
    }

    static Optional<Claim> claimIn(FileLocation folder) throws IOException {
        List<Claim> claims = new ArrayList<>();
        for (String name : folder.allNames()) {
            try {
                claims.add(FileState.of(folder.resolve(name)).claim());
            } catch (FileNotFoundException gone) {
                rethrowIfPresent(folder.resolve(name), gone);
            }
        }
        return claims.stream().max(Comparator.comparing(Claim::renewed));
    }

    /** Fails if another process has taken the lease over. */
    void checkHeld() throws IOException {
        try {
            file.open().close();
        } catch (FileNotFoundException gone) {
            rethrowIfPresent(file, gone);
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
        try {
            file.deleteRecursively();
        } finally {
            IOUtils.close(fileLock);
        }
    }

    private static String thisProcess() {
        return "process " + ProcessHandle.current().pid() + " on " + thisHost() + ", since "
                + Instant.now().truncatedTo(ChronoUnit.SECONDS);
    }

    private static String thisHost() {
        return ManagementFactory.getRuntimeMXBean().getName().replaceFirst(".*@", "");
    }

    private void renew() {
        try {
            long now = System.currentTimeMillis();
            file.fileSystem().setTimes(file.path(), now, -1);
            if (file.isLocal()) {
                // An SMB client may cache a file's times until the content changes. This write never creates the file.
                Files.write(file.file().toPath(), holder.renewedAt(now), StandardOpenOption.WRITE);
            }
        } catch (IOException unrenewed) {
            // The job's next checkHeld() reports the same outage, or the lost lease.
        }
    }

    /** Waits until the other holder releases the lease. If the holder stops renewing instead, deletes its file. */
    private static void awaitRelease(
            FileLocation other, String holderId, Consumer<String> whenBusy, ProgressListener progress)
            throws IOException {
        try {
            FileState last = FileState.of(other);
            boolean holderEnded =
                    !holderId.isEmpty() && holderId.equals(last.holder().holderId());
            if (!holderEnded) {
                progress.note("Waiting up to " + TERM.toSeconds() + " s to see whether "
                        + last.holder().process() + " still runs.");
            }
            boolean reportedBusy = false;
            long quietSince = System.nanoTime();
            while (!holderEnded) {
                sleep(POLL_MILLIS);
                long polledAt = System.nanoTime();
                FileState latest = FileState.of(other);
                if (!latest.equals(last)) {
                    if (!reportedBusy) {
                        whenBusy.accept(latest.holder().process());
                    }
                    reportedBusy = true;
                    last = latest;
                    quietSince = System.nanoTime();
                }
                holderEnded = polledAt - quietSince > TERM.toNanos();
            }
            other.deleteRecursively();
        } catch (FileNotFoundException released) {
            rethrowIfPresent(other, released);
        }
    }

    /** Java throws FileNotFoundException for any failure to open a local file, including denied permission. */
    private static void rethrowIfPresent(FileLocation file, FileNotFoundException failure) throws IOException {
        if (file.exists()) {
            throw failure;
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
