package dev.openrec.integration.project;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.integration.support.CommandProcess;
import dev.openrec.integration.support.CommandResult;
import dev.openrec.testkit.FreePorts;
import dev.openrec.testkit.SharedTestData;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Runs the README's commands in a copy of the checkout, where {@code ./openrec} has to build first. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class LauncherIT {
    private static Path checkout;

    @BeforeAll
    static void copyTheCheckout(@TempDir Path folder) throws Exception {
        checkout = Files.createDirectory(folder.resolve("check out"));
        String copy = "tar -cf - --exclude=target --exclude=.git --exclude=openrec-data . | tar -xf - -C \"$0\"";
        CommandProcess.run(SharedTestData.projectRoot(), "sh", "-c", copy, checkout)
                .succeeded();
    }

    @Test
    @Order(1)
    void buildsOnFirstUseAndAfterAChangeAndRunsTheReadmesFirstCommand() throws Exception {
        String first = Files.readAllLines(checkout.resolve("README.md")).stream()
                .filter(line -> line.startsWith("./openrec "))
                .findFirst()
                .orElseThrow();

        CommandResult rebuilt = CommandProcess.run(checkout, "sh", "-c", first).succeeded();
        assertThat(rebuilt.err()).contains("building");
        assertThat(rebuilt.out()).contains("6 users, 12 items", "\nNext: ./openrec show");

        CommandResult shown = CommandProcess.run(
                        checkout, "sh", "-c", rebuilt.out().replaceFirst("(?s).*Next: ", ""))
                .succeeded();
        assertThat(shown.err()).doesNotContain("building");
        assertThat(shown.out()).contains("Last 30 days", "event_ctr_7d");

        Path source = checkout.resolve("cli/src/main/java/dev/openrec/cli/OpenrecCommand.java");
        Files.writeString(source, Files.readString(source).replace("features right.", "features changed."));
        Path link = Files.createSymbolicLink(checkout.resolveSibling("link"), Path.of("check out/openrec"));
        assertThat(CommandProcess.run(Path.of("/"), link, "--help").succeeded().out())
                .contains("features changed.");
    }

    @Test
    @Order(2)
    void theSandboxsCommandsWorkAndBothServersEndWithIt(@TempDir Path folder) throws Exception {
        int kafkaPort = FreePorts.free();
        int redisPort = FreePorts.free();
        CommandProcess sandbox = new CommandProcess(
                folder,
                Map.of(
                        "KAFKA_PORT",
                        "" + kafkaPort,
                        "KAFKA_CONTROLLER_PORT",
                        "" + FreePorts.free(),
                        "REDIS_PORT",
                        "" + redisPort,
                        "TMPDIR",
                        folder.toString()),
                List.of(checkout.resolve("scripts/sandbox")));
        try {
            sandbox.await(() -> sandbox.outSoFar().contains("Ctrl-C"));
            List<String> commands = sandbox.outSoFar()
                    .lines()
                    .filter(line -> line.contains("/openrec "))
                    .toList();

            CommandProcess.run(folder, "bash", "-c", commands.get(0) + " --until-caught-up")
                    .succeeded();

            assertThat(CommandProcess.run(folder, "bash", "-c", commands.get(1))
                            .succeeded()
                            .out())
                    .startsWith("user u1");
            assertThat(CommandProcess.run(folder, "bash", "-c", commands.get(2))
                            .succeeded()
                            .out())
                    .contains("Checkpoint");
        } finally {
            sandbox.signal("TERM");
        }

        sandbox.finish().succeeded();
        assertThat(folder).isEmptyDirectory();
        for (int port : List.of(kafkaPort, redisPort)) {
            assertThatThrownBy(() -> new Socket(InetAddress.getLoopbackAddress(), port).close())
                    .isInstanceOf(ConnectException.class);
        }
    }
}
