package dev.openrec.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.testkit.SharedData;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code ./openrec}, in a copy of the sources so that it has to build. */
class LauncherIT {
    @Test
    void buildsOnFirstUseAndAfterAChangeAndRunsTheReadmesFirstCommand(@TempDir Path folder) throws Exception {
        Path checkout = Files.createDirectory(folder.resolve("check out"));
        String copy = "tar -cf - --exclude=target --exclude=.git --exclude=openrec-data . | tar -xf - -C \"$0\"";
        Program.run(SharedData.projectRoot(), "sh", "-c", copy, checkout).succeeded();
        String first = Files.readAllLines(checkout.resolve("README.md")).stream()
                .filter(line -> line.startsWith("./openrec "))
                .findFirst()
                .orElseThrow();

        Result rebuilt = Program.run(checkout, "sh", "-c", first).succeeded();
        assertThat(rebuilt.err()).contains("building");
        assertThat(rebuilt.out()).contains("6 users, 12 items", "\nNext: ./openrec show");

        Result shown = Program.run(checkout, "sh", "-c", rebuilt.out().replaceFirst("(?s).*Next: ", ""))
                .succeeded();
        assertThat(shown.err()).doesNotContain("building");
        assertThat(shown.out()).contains("Last 30 days", "event_ctr_7d");

        Path source = checkout.resolve("cli/src/main/java/dev/openrec/cli/Openrec.java");
        Files.writeString(source, Files.readString(source).replace("features right.", "features changed."));
        Path link = Files.createSymbolicLink(folder.resolve("link"), Path.of("check out/openrec"));
        assertThat(Program.run(Path.of("/"), link, "--help").succeeded().out()).contains("features changed.");
    }
}
