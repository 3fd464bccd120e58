package dev.openrec.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.testkit.SampleHistory;
import dev.openrec.testkit.SharedData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files in the repository that are made from code. {@code -Dregenerate} rewrites them instead of comparing. */
class GeneratedFilesTest {
    @Test
    void completionsAreCurrent(@TempDir Path folder) throws IOException {
        Sandbox sandbox = new Sandbox(folder);

        assertCurrent(
                "completions/openrec.bash",
                sandbox.run("completions bash").succeeded().out());
        assertCurrent(
                "completions/_openrec",
                sandbox.run("completions zsh").succeeded().out());
    }

    @Test
    void theSampleHistoryIsCurrent() throws IOException {
        for (Map.Entry<String, String> file : SampleHistory.files().entrySet()) {
            assertCurrent("examples/history/" + file.getKey(), file.getValue());
        }
    }

    private static void assertCurrent(String name, String generated) throws IOException {
        Path file = SharedData.projectRoot().resolve(name);
        if (Boolean.getBoolean("regenerate")) {
            Files.createDirectories(file.getParent());
            Files.writeString(file, generated);
        }
        assertThat(file)
                .as("%s is stale; run scripts/test -Dregenerate", name)
                .content(UTF_8)
                .isEqualTo(generated);
    }
}
