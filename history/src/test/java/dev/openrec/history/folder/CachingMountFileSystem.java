package dev.openrec.history.folder;

import dev.openrec.history.files.PlainLocalFileSystem;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/**
 * Makes the local disk behave like an NFS or SMB mount: attributes, missing names and listings are cached, and only
 * opening a file reaches the server. The cache is keyed by path, so two links to one folder act as two clients.
 */
public final class CachingMountFileSystem extends PlainLocalFileSystem {
    private static final Map<Path, Optional<FileStatus>> ATTRIBUTES = new ConcurrentHashMap<>();
    private static final Map<Path, FileStatus[]> LISTINGS = new ConcurrentHashMap<>();

    /** Expires the cached entries of folders. The entries of files never expire. */
    static void expireFolders() {
        LISTINGS.clear();
        ATTRIBUTES
                .values()
                .removeIf(status -> status.map(FileStatus::isDirectory).orElse(true));
    }

    @Override
    public FileStatus getFileStatus(Path path) throws IOException {
        if (!ATTRIBUTES.containsKey(path)) {
            try {
                ATTRIBUTES.put(path, Optional.of(super.getFileStatus(path)));
            } catch (FileNotFoundException absent) {
                ATTRIBUTES.put(path, Optional.empty());
            }
        }
        Optional<FileStatus> cached = ATTRIBUTES.get(path);
        return cached == null ? getFileStatus(path) : cached.orElseThrow(FileNotFoundException::new);
    }

    @Override
    public boolean exists(Path path) throws IOException {
        try {
            return getFileStatus(path) != null;
        } catch (FileNotFoundException absent) {
            return false;
        }
    }

    @Override
    public FileStatus[] listStatus(Path folder) throws IOException {
        FileStatus[] cached = LISTINGS.get(folder);
        if (cached == null) {
            cached = super.listStatus(folder);
            LISTINGS.put(folder, cached);
        }
        return cached;
    }

    @Override
    public FSDataInputStream open(Path path, int bufferSize) throws IOException {
        try {
            return super.open(path, bufferSize);
        } catch (FileNotFoundException absent) {
            forget(path);
            throw absent;
        }
    }

    @Override
    public boolean mkdirs(Path folder) throws IOException {
        forget(folder);
        return super.mkdirs(folder);
    }

    @Override
    public boolean delete(Path path, boolean recursive) throws IOException {
        forget(path);
        return super.delete(path, recursive);
    }

    private static void forget(Path path) {
        ATTRIBUTES.remove(path);
    }
}
