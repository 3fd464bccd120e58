package dev.openrec.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** A process that the benchmark started, with its time and memory measurements. Closing it kills the process. */
final class BenchmarkProcess implements AutoCloseable {
    private final List<String> command;
    private final Path out;
    private final Path err;
    private final Process process;
    private final long startNanos = System.nanoTime();

    /** The output and resource usage of a process that has exited. */
    record Result(String output, double seconds, double cpuSeconds, long peakResidentBytes) {}

    BenchmarkProcess(List<String> command, Map<String, String> environment, Path work) throws IOException {
        this.command = command;
        out = Files.createTempFile(work, "out", "");
        err = Files.createTempFile(work, "err", "");
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectOutput(out.toFile()).redirectError(err.toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("OPENREC_") || name.equals("JAVA_OPTS"));
        builder.environment().putAll(environment);
        process = builder.start();
    }

    double secondsSinceStart() {
        return (System.nanoTime() - startNanos) / 1e9;
    }

    /** Returns the CPU time of all the process's threads, or 0 once the process has exited. */
    double cpuSeconds() {
        return process.info().totalCpuDuration().orElse(Duration.ZERO).toMillis() / 1e3;
    }

    /** Waits for the process to exit, and fails unless its exit status is 0. */
    Result await() throws IOException, InterruptedException {
        long peak = 0;
        double cpu = 0;
        while (!process.waitFor(20, TimeUnit.MILLISECONDS)) {
            peak = Math.max(peak, peakResidentBytes());
            cpu = Math.max(cpu, cpuSeconds());
        }
        double seconds = secondsSinceStart();
        if (process.exitValue() != 0) {
            throw failure();
        }
        return new Result(Files.readString(out).strip(), seconds, cpu, peak);
    }

    /** Waits until the condition holds, and fails if the process exits first. */
    void runUntil(BooleanSupplier done) throws IOException, InterruptedException {
        while (!done.getAsBoolean()) {
            checkAlive();
            Thread.sleep(5);
        }
    }

    boolean isAlive() {
        return process.isAlive();
    }

    void checkAlive() throws IOException {
        if (!isAlive()) {
            throw failure();
        }
    }

    /** Sends SIGTERM, and waits. */
    void stop() throws IOException, InterruptedException {
        process.destroy();
        await();
    }

    /** Sends SIGKILL, and waits. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    private IOException failure() throws IOException {
        return new IOException(String.join(" ", command) + " exited with " + process.exitValue() + "\n"
                + Files.readString(out) + Files.readString(err));
    }

    private long peakResidentBytes() {
        try {
            return Files.readAllLines(Path.of("/proc/" + process.pid() + "/status")).stream()
                    .filter(line -> line.startsWith("VmHWM:"))
                    .mapToLong(line -> 1024 * Long.parseLong(line.replaceAll("\\D", "")))
                    .sum();
        } catch (IOException justEnded) {
            return 0;
        }
    }
}
