package dev.openrec.flink;

import dev.openrec.history.files.FileLocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The embedded job's checkpoints. Each attempt writes to its own subfolder, and the first checkpoint of an attempt
 * shares no files with earlier attempts.
 */
record EmbeddedCheckpointFolder(Path folder) {
    private static final String PREFIX = "chk-";

    /** Returns the newest complete checkpoint. */
    Optional<Path> latest() throws IOException {
        List<Path> complete = new ArrayList<>();
        for (Path attempt : list(folder)) {
            list(attempt).stream()
                    .filter(checkpoint -> checkpoint.getFileName().toString().matches(PREFIX + "[0-9]{1,18}")
                            && Files.exists(checkpoint.resolve("_metadata")))
                    .forEach(complete::add);
        }
        return complete.stream()
                .max(Comparator.comparingLong(checkpoint ->
                        Long.parseLong(checkpoint.getFileName().toString().substring(PREFIX.length()))));
    }

    /** Deletes every attempt's subfolder except the one with the latest checkpoint. No other attempt may be running. */
    void deleteOlderAttempts() throws IOException {
        Optional<Path> kept = latest().map(Path::getParent);
        for (Path attempt : list(folder)) {
            if (!kept.equals(Optional.of(attempt))) {
                FileLocation.of(attempt.toFile()).deleteRecursively();
            }
        }
    }

    /**
     * Makes a savepoint the only checkpoint. It only renames folders, and moves the old checkpoints into the
     * savepoint's parent folder, which the caller must delete.
     */
    void replaceAllWith(Path savepoint) throws IOException {
        Path replacement = savepoint.resolveSibling("replacement");
        Path attempt = Files.createDirectories(replacement.resolve("promoted"));
        // Flink numbers its checkpoints from 1, so each later one counts as newer than this one.
        Files.move(savepoint, attempt.resolve(PREFIX + 0));
        // The folder is missing if the state has just been discarded.
        Files.move(Files.createDirectories(folder), savepoint.resolveSibling("replaced"));
        Files.move(replacement, folder);
    }

    void deleteAll() throws IOException {
        FileLocation.of(folder.toFile()).deleteRecursively();
    }

    private static List<Path> list(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.toList();
        }
    }
}
