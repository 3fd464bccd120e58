package dev.openrec.cli.settings;

import dev.openrec.core.OpenrecException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;

/** A file that holds a password. */
final class PasswordFile {
    private PasswordFile() {}

    static String read(Setting file, String path) {
        // The path is not shown: it may be the password, given under the wrong key.
        String problem = "The file that " + file.key() + " names";
        try {
            List<String> lines = Files.readString(Path.of(path))
                    .replaceFirst("^\uFEFF", "")
                    .lines()
                    .filter(line -> !line.isEmpty())
                    .toList();
            if (lines.size() != 1) {
                throw new OpenrecException(problem + " must have one line, the password.");
            }
            return lines.get(0);
        } catch (NoSuchFileException e) {
            throw new OpenrecException(problem + " does not exist.");
        } catch (IOException | InvalidPathException e) {
            throw new OpenrecException(problem + " cannot be read as UTF-8 text. Check its permissions.");
        }
    }
}
