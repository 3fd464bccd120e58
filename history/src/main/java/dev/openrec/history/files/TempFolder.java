package dev.openrec.history.files;

import dev.openrec.core.OpenrecException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import org.apache.commons.io.FileUtils;

/** A temporary folder for external sorts, used by commands that do not write to the data folder. */
public record TempFolder(File folder) implements AutoCloseable {
    public static TempFolder create() {
        try {
            return new TempFolder(Files.createTempDirectory("openrec-").toFile());
        } catch (IOException e) {
            throw OpenrecException.because("Cannot make a temporary folder", e);
        }
    }

    @Override
    public void close() {
        FileUtils.deleteQuietly(folder);
    }
}
