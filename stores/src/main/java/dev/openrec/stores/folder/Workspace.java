package dev.openrec.stores.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.stores.files.Location;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.function.Consumer;

/**
 * One job's turn in a data folder: a lock, and an empty folder to stage its output in. The operating system frees the
 * lock when the process ends, however it ends, and the next turn clears what a killed one left.
 */
public final class Workspace implements Closeable {
    /** Jobs of one kind take turns. Different kinds run side by side. */
    public enum Job {
        IMPORT,
        BATCH
    }

    private final FileChannel lock;
    private final Location staging;

    private Workspace(FileChannel lock, Location staging) {
        this.lock = lock;
        this.staging = staging;
    }

    /** If another process has the turn, {@code whenBusy} is told which. It throws to give up, or returns to wait. */
    public static Workspace open(DataFolder data, Job job, Consumer<String> whenBusy) throws IOException {
        Location work = data.root().resolve("_work");
        String name = job.name().toLowerCase(Locale.ROOT);
        Files.createDirectories(work.file().toPath());
        java.nio.file.Path file = work.resolve(name + ".lock").file().toPath();
        FileChannel lock = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        try {
            if (lock.tryLock() == null) {
                whenBusy.accept(Files.readString(file));
                lock.lock();
            }
            String holder = "process " + ProcessHandle.current().pid() + ", since "
                    + Instant.now().truncatedTo(ChronoUnit.SECONDS);
            lock.truncate(0).write(UTF_8.encode(holder));
            Location staging = work.resolve(name);
            staging.deleteAll();
            return new Workspace(lock, staging);
        } catch (IOException | RuntimeException e) {
            lock.close();
            throw e;
        }
    }

    /** On the data folder's file system, so that what is staged can be renamed into place. */
    public Location staging() {
        return staging;
    }

    @Override
    public void close() throws IOException {
        try (lock) {
            staging.deleteAll();
        }
    }
}
