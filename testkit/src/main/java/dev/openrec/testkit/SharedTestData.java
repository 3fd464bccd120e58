package dev.openrec.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Assumptions;

/** Test data that lives outside the repository, in {@code ../shared}. */
public final class SharedTestData {
    private SharedTestData() {}

    /** The checkout. Maven runs tests in a module's folder. */
    public static Path projectRoot() {
        return Path.of("..").toAbsolutePath().normalize();
    }

    /** Skips the calling test if the folder is absent, except under {@code CI=true}, where that is a failure. */
    public static Path file(String name) {
        Path shared = projectRoot().resolveSibling("shared");
        if (!"true".equals(System.getenv("CI"))) {
            Assumptions.assumeTrue(Files.isDirectory(shared), "Skipped: this test reads " + name + " from " + shared);
        }
        Path file = shared.resolve(name);
        assertThat(file).exists();
        return file;
    }

    public static List<String> lines(String name) throws IOException {
        return Files.readAllLines(file(name));
    }
}
