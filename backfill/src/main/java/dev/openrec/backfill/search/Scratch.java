package dev.openrec.backfill.search;

import dev.openrec.core.OpenrecException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import org.apache.commons.io.FileUtils;

/** A temporary folder for the sorts of a command that only reads the data folder. */
public record Scratch(File folder) implements AutoCloseable {
    public static Scratch create() {
        try {
            return new Scratch(Files.createTempDirectory("openrec-").toFile());
        } catch (IOException e) {
            throw OpenrecException.because("Cannot make a temporary folder", e);
        }
    }

    @Override
    public void close() {
        FileUtils.deleteQuietly(folder);
    }
}
