package dev.openrec.history.folder;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.history.files.ExclusiveFileLock;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.StoredJson;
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
 * A turn that its holder must keep renewing, so that it works on HDFS and passes on from a process that has frozen.
 *
 * <p>The lease is a folder with one file, which has a name that no other claim has. A claimant renames a folder of its
 * own to that place, which the file system refuses while another file is there. The holder changes its file every
 * second. A claimant that sees no change for ten seconds, by its own clock, deletes the file; the old holder finds that
 * out at its next {@link #check}. No two clocks are compared.
 *
 * <p>NFS and SMB clients answer {@code stat} and listings from a cache, for up to a minute. So who holds the lease is
 * decided only by the rename and by opening the file, both of which ask the server. A stale listing only causes a wait.
 */
public final class JobLease implements Closeable {
    private static final Duration TERM = Duration.ofSeconds(10);
    private static final String UNKNOWN_PROCESS = "an unknown process";
    private static final int FORMAT = 1;
    private static final long RENEWAL_MILLIS = 1000;
    private static final long POLL_MILLIS = 100;

    /** Twice the default of NFS's {@code acdirmax}, for which a listing can be stale. */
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
     * @param seat something that only one live process can have, such as a locked folder; empty if there is none
     * @param renewedMillis 0 where only the file's modification time shows renewals
     */
    record HolderDocument(int format, String process, String seat, long renewedMillis) {
        byte[] renewedAt(long millis) {
            return StoredJson.write(new HolderDocument(format, process, seat, millis));
        }
    }

    /** A claim's file at one moment. A renewal changes it. */
    private record FileState(HolderDocument holder, long modifiedMillis) {
        static FileState of(FileLocation file) throws IOException {
            byte[] content = file.readAll();
            return new FileState(
                    // The file may be half written.
                    StoredJson.readIfKnown(content, HolderDocument.class, FORMAT)
                            .orElse(new HolderDocument(FORMAT, UNKNOWN_PROCESS, "", 0)),
                    file.modifiedMillis());
        }

        Claim claim() {
            return new Claim(holder.process(), Instant.ofEpochMilli(Math.max(holder.renewedMillis(), modifiedMillis)));
        }
    }

    /** A claim on a lease, as last renewed. */
    public record Claim(String process, Instant renewed) {
        /** By this machine's clock, and so only for telling people. */
        public boolean looksAliveAt(Instant now) {
            return renewed.plus(TERM).isAfter(now);
        }
    }

    private JobLease(FileLocation file, HolderDocument holder) {
        this.file = file;
        this.holder = holder;
        var unused = renewer.scheduleWithFixedDelay(this::renew, RENEWAL_MILLIS, RENEWAL_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** A holder with the same {@code seat} must have ended, and is not waited for. */
    static JobLease acquire(FileLocation folder, String seat, Consumer<String> whenBusy, ProgressListener progress)
            throws IOException {
        long listedAt = System.nanoTime();
        while (true) {
            for (String other : folder.allNames()) {
                awaitRelease(folder.resolve(other), seat, whenBusy, progress);
                listedAt = System.nanoTime();
            }
            HolderDocument holder = new HolderDocument(FORMAT, thisProcess(), seat, 0);
            String name = UUID.randomUUID() + ".json";
            FileLocation own = folder.parent().resolve(folder.name() + "-" + UUID.randomUUID());
            own.resolve(name).write(StoredJson.write(holder));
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
     * Acquires the lease of a job on a local or mounted disk. The file lock excludes other processes on this machine, and lets
     * a job start at once after another was killed. The lease excludes other machines, because a mount with {@code nolock},
     * {@code local_lock} or {@code nobrl} does not send locks to its server.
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
                // An SMB client may keep a file's times until its content changes. This write never creates the file.
                Files.write(file.file().toPath(), holder.renewedAt(now), StandardOpenOption.WRITE);
            }
        } catch (IOException unrenewed) {
            // The job meets the same outage, or the loss of the file, at its next check.
        }
    }

    /** Returns once the file is gone. */
    private static void awaitRelease(
            FileLocation other, String seat, Consumer<String> whenBusy, ProgressListener progress) throws IOException {
        try {
            FileState last = FileState.of(other);
            boolean ended = !seat.isEmpty() && seat.equals(last.holder().seat());
            if (!ended) {
                progress.note("Waiting up to " + TERM.toSeconds() + " s to see whether "
                        + last.holder().process() + " still runs.");
            }
            boolean told = false;
            long quietSince = System.nanoTime();
            while (!ended) {
                sleep(POLL_MILLIS);
                long lookedAt = System.nanoTime();
                FileState latest = FileState.of(other);
                if (!latest.equals(last)) {
                    if (!told) {
                        whenBusy.accept(latest.holder().process());
                    }
                    told = true;
                    last = latest;
                    quietSince = System.nanoTime();
                }
                ended = lookedAt - quietSince > TERM.toNanos();
            }
            other.deleteRecursively();
        } catch (FileNotFoundException released) {
            rethrowIfPresent(other, released);
        }
    }

    /** Java reports any failure to open a local file in this way, a lack of permission included. */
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
