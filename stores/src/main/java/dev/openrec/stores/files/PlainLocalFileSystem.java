package dev.openrec.stores.files;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * The local disk without three habits of Hadoop's: {@code .crc} files beside every file, a {@code chmod} process for
 * each one created, and listings that leave out what they cannot read.
 */
public final class PlainLocalFileSystem extends RawLocalFileSystem {
    @Override
    public String getScheme() {
        return "file";
    }

    @Override
    public void setPermission(Path path, FsPermission permission) {
        // The process's umask has already applied.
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
                    // A broken link is listed, so that opening it fails. Anything else was renamed just now.
                    if (Files.isSymbolicLink(entry)) {
                        children.add(new FileStatus(0, false, 1, 0, 0, child));
                    }
                }
            }
        }
        return children.toArray(FileStatus[]::new);
    }
}
