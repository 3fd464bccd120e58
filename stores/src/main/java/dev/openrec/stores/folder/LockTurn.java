package dev.openrec.stores.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.stores.files.Location;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.function.Consumer;

/** A turn on a local or mounted disk. The operating system ends it with the process, however that ends. */
record LockTurn(FileChannel lock) implements Turn {
    static LockTurn take(Location lockFile, Consumer<String> whenBusy) throws IOException {
        java.nio.file.Path file = lockFile.file().toPath();
        Files.createDirectories(file.getParent());
        FileChannel lock = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        try {
            if (lock.tryLock() == null) {
                whenBusy.accept(Files.readString(file));
                lock.lock();
            }
            lock.truncate(0).write(UTF_8.encode(Turn.thisProcess()));
            return new LockTurn(lock);
        } catch (IOException | RuntimeException e) {
            lock.close();
            throw e;
        }
    }

    @Override
    public void check() {}

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
