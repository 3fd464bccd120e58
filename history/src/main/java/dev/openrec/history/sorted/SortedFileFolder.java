package dev.openrec.history.sorted;

import dev.openrec.history.files.FileLocation;
import java.io.Serializable;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A folder in which tasks create files. Each file gets a unique name, because Spark may run a task twice.
 *
 * @param root the data folder
 * @param path relative to {@code root}
 */
public record SortedFileFolder(FileLocation root, String path) implements Serializable {
    /** Describes a folder that lies inside {@code root}. */
    public static SortedFileFolder at(FileLocation root, FileLocation folder) {
        return new SortedFileFolder(
                root, folder.text().substring(root.resolve("").text().length()));
    }

    public FileLocation location() {
        return root.resolve(path);
    }

    /** Returns an unused path, relative to {@link #root}, whose file name starts with {@code prefix}. */
    public String newPath(String prefix) {
        return path + "/" + prefix + "-"
                + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
    }
}
