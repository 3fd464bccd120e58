package dev.openrec.history.files;

import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.BufferedFSInputStream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * Hadoop's local file system, without four unwanted behaviours: writing a {@code .crc} file beside every file, forking
 * {@code chmod} for every new file, omitting unreadable entries from listings, and throwing an {@link Error} when a
 * read or write fails. It also syncs each folder that it creates.
 */
public class PlainLocalFileSystem extends RawLocalFileSystem {
    @Override
    public String getScheme() {
        return "file";
    }

    @Override
    public void setPermission(Path path, FsPermission permission) {
        // Do nothing: the process's umask has already set the permissions.
    }

    @Override
    protected boolean mkOneDirWithMode(Path path, File folder, FsPermission permission) throws IOException {
        boolean created = super.mkOneDirWithMode(path, folder, permission);
        if (created) {
            FileLocation.of(folder).parent().sync();
        }
        return created;
    }

    @Override
    protected OutputStream createOutputStreamWithMode(Path path, boolean append, FsPermission permission)
            throws IOException {
        return new FileOutputStream(pathToFile(path), append);
    }

    @Override
    public FSDataInputStream open(Path path, int bufferSize) throws IOException {
        return new FSDataInputStream(
                new BufferedFSInputStream(new SeekableFileInput(new FileInputStream(pathToFile(path))), bufferSize));
    }

    @Override
    public FileStatus getFileStatus(Path path) throws IOException {
        try {
            BasicFileAttributes file = Files.readAttributes(pathToFile(path).toPath(), BasicFileAttributes.class);
            return new FileStatus(
                    file.size(),
                    file.isDirectory(),
                    1,
                    getDefaultBlockSize(path),
                    file.lastModifiedTime().toMillis(),
                    makeQualified(path));
        } catch (NoSuchFileException e) {
            throw new FileNotFoundException(pathToFile(path) + " does not exist");
        }
    }

    @Override
    public FileStatus[] listStatus(Path folder) throws IOException {
        FileStatus status = getFileStatus(folder);
        if (!status.isDirectory()) {
            return new FileStatus[] {status};
        }
        List<FileStatus> children = new ArrayList<>();
        try (DirectoryStream<java.nio.file.Path> entries =
                Files.newDirectoryStream(pathToFile(folder).toPath())) {
            for (java.nio.file.Path entry : entries) {
                Path child = new Path("file", null, entry.toString());
                try {
                    children.add(getFileStatus(child));
                } catch (FileNotFoundException e) {
                    // List a broken link, so that opening it fails later. Any other missing entry was just renamed.
                    if (Files.isSymbolicLink(entry)) {
                        children.add(new FileStatus(0, false, 1, 0, 0, child));
                    }
                }
            }
        }
        return children.toArray(FileStatus[]::new);
    }

    private static final class SeekableFileInput extends FSInputStream {
        private final FileInputStream in;
        private long position;

        SeekableFileInput(FileInputStream in) {
            this.in = in;
        }

        @Override
        public int read() throws IOException {
            int next = in.read();
            position += next < 0 ? 0 : 1;
            return next;
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            int count = in.read(bytes, offset, length);
            position += Math.max(0, count);
            return count;
        }

        /** Reads with one system call, where the inherited method would seek, read and seek back. */
        @Override
        public int read(long from, byte[] bytes, int offset, int length) throws IOException {
            return in.getChannel().read(ByteBuffer.wrap(bytes, offset, length), from);
        }

        @Override
        public int available() throws IOException {
            return in.available();
        }

        @Override
        public long skip(long count) throws IOException {
            long skipped = in.skip(count);
            position += skipped;
            return skipped;
        }

        @Override
        public void seek(long target) throws IOException {
            in.getChannel().position(target);
            position = target;
        }

        @Override
        public long getPos() {
            return position;
        }

        @Override
        public boolean seekToNewSource(long target) {
            return false;
        }

        @Override
        public void close() throws IOException {
            in.close();
        }
    }
}
