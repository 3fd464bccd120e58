package dev.openrec.stream.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.OpenrecException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Optional;
import java.util.UUID;

/** A stream's local folder. While it is open, no other process can open it. */
public record LocalStateFolder(Path path, FileChannel lock) implements Closeable {
    /** Empty if another process has the folder. */
    public static Optional<LocalStateFolder> open(Path folder) {
        try {
            FileChannel lock = FileChannel.open(
                    Files.createDirectories(folder).resolve("lock"),
                    StandardOpenOption.CREATE,
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE);
            try {
                if (lock.tryLock() != null) {
                    return Optional.of(new LocalStateFolder(folder.toRealPath(), lock));
                }
            } catch (IOException e) {
                lock.close();
                throw e;
            }
            lock.close();
            return Optional.empty();
        } catch (IOException e) {
            throw cannotOpen(folder, e);
        }
    }

    /** Names this very folder, and not a copy of it. Only the process that has it open can hold that name. */
    public String holderId() {
        try {
            if (lock.size() == 0) {
                lock.write(UTF_8.encode(UUID.randomUUID().toString()), 0);
            }
            // Opening the file a second time would release the lock.
            ByteBuffer id = ByteBuffer.allocate((int) lock.size());
            lock.read(id, 0);
            return new String(id.array(), UTF_8) + " "
                    + Files.readAttributes(path, BasicFileAttributes.class).fileKey() + " " + path;
        } catch (IOException e) {
            throw failure(path, e);
        }
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }

    public static OpenrecException failure(Path folder, Exception cause) {
        return OpenrecException.because(
                "Cannot use the state folder " + folder + " (it may be deleted: history has everything)", cause);
    }

    public static OpenrecException cannotOpen(Path folder, Exception cause) {
        return OpenrecException.because("Cannot open the state folder " + folder, cause);
    }
}
