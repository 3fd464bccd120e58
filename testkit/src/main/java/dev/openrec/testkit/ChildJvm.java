package dev.openrec.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/** A server in a JVM of its own, on the jars that {@code scripts/server-classpath} resolves for it. */
final class ChildJvm {
    private static final long PATIENCE_SECONDS = 180;

    private final Path folder;
    private final String classpath;
    private @Nullable Process process;

    ChildJvm(String server) throws IOException, InterruptedException {
        folder = Files.createTempDirectory(Files.createDirectories(Path.of("target/servers")), server)
                .toAbsolutePath();
        Process resolver = new ProcessBuilder(
                        SharedData.projectRoot()
                                .resolve("scripts/server-classpath")
                                .toString(),
                        server)
                .redirectError(log().toFile())
                .start();
        classpath = folder
                + File.pathSeparator
                + new String(resolver.getInputStream().readAllBytes(), UTF_8).strip();
        assertThat(resolver.waitFor()).as(Files.readString(log())).isZero();
        Runtime.getRuntime().addShutdownHook(new Thread(this::kill));
    }

    /** The server's own, and first on its classpath. */
    Path folder() {
        return folder;
    }

    /** Writes lines of {@code key=value} as a Hadoop configuration file, with a prefix before each key. */
    void writeSite(String name, String prefix, String settings) throws IOException {
        Configuration site = new Configuration(false);
        settings.lines().map(line -> line.split("=", 2)).forEach(pair -> site.set(prefix + pair[0], pair[1]));
        try (OutputStream out = Files.newOutputStream(folder.resolve(name))) {
            site.writeXml(out);
        }
    }

    void run(String... mainAndArguments) throws IOException, InterruptedException {
        assertThat(launch(mainAndArguments).waitFor())
                .as(Files.readString(log()))
                .isZero();
    }

    /** Returns once the log has the line that says it is ready. */
    void start(String ready, String... mainAndArguments) throws IOException, InterruptedException {
        Process started = launch(mainAndArguments);
        process = started;
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
        while (!Files.readString(log(), ISO_8859_1).contains(ready)) {
            if (!started.isAlive() || System.nanoTime() > deadline) {
                throw new AssertionError("The server did not start:\n" + Files.readString(log(), ISO_8859_1));
            }
            Thread.sleep(100);
        }
    }

    void awaitEnd() throws InterruptedException {
        assertThat(requireNonNull(process).waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS))
                .as("the server has ended")
                .isTrue();
    }

    void kill() {
        if (process != null) {
            process.destroyForcibly();
        }
    }

    private Process launch(String... mainAndArguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "@" + SharedData.projectRoot().resolve("cli/src/dist/jvm.options"),
                "-Xmx1g",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                classpath));
        command.addAll(List.of(mainAndArguments));
        return new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log().toFile())
                .start();
    }

    private Path log() {
        return folder.resolve("server.log");
    }
}
