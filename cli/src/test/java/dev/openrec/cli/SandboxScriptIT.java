package dev.openrec.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.testkit.RedisServer;
import dev.openrec.testkit.SharedData;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SandboxScriptIT {
    @Test
    void theCommandsThatItPrintsWorkAndBothServersEndWithIt(@TempDir Path folder) throws Exception {
        int kafkaPort = RedisServer.freePort();
        int redisPort = RedisServer.freePort();
        Program sandbox = new Program(
                folder,
                Map.of(
                        "KAFKA_PORT",
                        "" + kafkaPort,
                        "KAFKA_CONTROLLER_PORT",
                        "" + RedisServer.freePort(),
                        "REDIS_PORT",
                        "" + redisPort,
                        "TMPDIR",
                        folder.toString()),
                List.of(SharedData.projectRoot().resolve("scripts/sandbox")));
        try {
            sandbox.await(() -> sandbox.outSoFar().contains("Ctrl-C"));
            List<String> commands = sandbox.outSoFar()
                    .lines()
                    .filter(line -> line.contains("/openrec "))
                    .toList();

            Program.run(folder, "bash", "-c", commands.get(0) + " --until-caught-up")
                    .succeeded();

            assertThat(Program.run(folder, "bash", "-c", commands.get(1))
                            .succeeded()
                            .out())
                    .startsWith("user u1");
            assertThat(Program.run(folder, "bash", "-c", commands.get(2))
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
