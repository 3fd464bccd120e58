package dev.openrec.history.files;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;

/** An operating-system lock on a local file. The system releases the lock when the process ends, however it ends. */
public record ExclusiveFileLock(FileChannel channel) implements Closeable {
    /** Creates the file and its folders if necessary. Returns empty if another process holds the lock. */
    public static Optional<ExclusiveFileLock> tryAcquire(Path file) throws IOException {
        Files.createDirectories(file.resolveSibling(""));
        FileChannel channel =
                FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
        boolean locked = false;
        try {
            locked = channel.tryLock() != null;
            return locked ? Optional.of(new ExclusiveFileLock(channel)) : Optional.empty();
        } finally {
            if (!locked) {
                channel.close();
            }
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
