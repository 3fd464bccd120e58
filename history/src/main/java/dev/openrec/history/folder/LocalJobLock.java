package dev.openrec.history.folder;

import dev.openrec.core.ProgressListener;
import dev.openrec.history.files.FileLocation;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.function.Consumer;

/**
 * A turn on a local or mounted disk. The lock orders the processes of one machine, and the operating system ends it
 * with the process, however that ends. A mount with {@code nolock}, {@code local_lock} or {@code nobrl} keeps locks
 * from its server, so the lease orders the machines.
 */
record LocalJobLock(FileChannel lock, JobLease lease) implements JobLock {
    static LocalJobLock take(
            FileLocation lockFile, FileLocation leaseFolder, Consumer<String> whenBusy, ProgressListener progress)
            throws IOException {
        Path file = lockFile.file().toPath();
        lockFile.parent().createFolder();
        FileChannel lock = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        try {
            if (lock.tryLock() == null) {
                whenBusy.accept(JobLease.claimIn(leaseFolder)
                        .map(JobLease.Claim::process)
                        .orElse(JobLease.UNKNOWN_PROCESS));
                lock.lock();
            }
            // An earlier holder of this very lock has ended, so its lease is not waited for.
            String seat = JobLock.thisHost() + " " + lockFile + " "
                    + Files.readAttributes(file, BasicFileAttributes.class).fileKey();
            return new LocalJobLock(lock, JobLease.acquire(leaseFolder, seat, whenBusy, progress));
        } catch (IOException | RuntimeException e) {
            lock.close();
            throw e;
        }
    }

    @Override
    public void check() throws IOException {
        lease.check();
    }

    @Override
    public void close() throws IOException {
        try (lock) {
            lease.close();
        }
    }
}
