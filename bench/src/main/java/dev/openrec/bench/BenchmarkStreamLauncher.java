package dev.openrec.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.ExecutionException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** Runs {@code openrec stream} on one engine, with its default settings and heap. */
record BenchmarkStreamLauncher(BenchmarkEnvironment setup, String engine) {
    private static final Pattern REVISION = Pattern.compile("\"revision\":([0-9]+)");

    /** {@code cpuMicros} and {@code stateBytes} are for each message. */
    record CatchUp(double rate, long residentBytes, double cpuMicros, long stateBytes) {}

    /** {@code cpuMicros} is for each message. */
    record Live(FreshnessMeasurement freshness, double cpuMicros) {}

    BenchmarkTopic filledTopic(int size, double hotShare) throws ExecutionException, InterruptedException {
        BenchmarkResultTable.note("Sending %,d messages", size);
        BenchmarkTopic topic = new BenchmarkTopic(setup.kafka());
        topic.fill(BenchmarkWorkload.ofNinetyDays(size, hotShare));
        return topic;
    }

    /**
     * Times a catch-up by the stream's commit marker in Redis, which is written before the first message and after the
     * last.
     */
    CatchUp catchUp(BenchmarkTopic topic, Path data, int size, String... more)
            throws IOException, InterruptedException {
        try (BenchmarkProcess stream = start(
                topic,
                data,
                Stream.concat(Stream.of("--until-caught-up"), Stream.of(more)).toArray(String[]::new))) {
            stream.runUntil(() -> lastWriteMillis() > 0);
            long first = lastWriteMillis();
            BenchmarkProcess.Result ended = stream.await();
            long state =
                    FileUtils.sizeOfDirectory(data.resolve(engine.equals("flink") ? "_state/flink" : "_state/rocksdb")
                                    .toFile())
                            / size;
            BenchmarkResultTable.note(
                    "%.1f s in all; %.2f GB resident; %d bytes of state for each message",
                    ended.seconds(), ended.peakResidentBytes() / 1e9, state);
            return new CatchUp(
                    size * 1e3 / (lastWriteMillis() - first),
                    ended.peakResidentBytes(),
                    ended.cpuSeconds() * 1e6 / size,
                    state);
        }
    }

    Live live(BenchmarkTopic topic, Path data) throws IOException, InterruptedException {
        FreshnessMeasurement freshness = new FreshnessMeasurement(setup.redis());
        long before = lastWriteMillis();
        try (BenchmarkProcess stream = start(topic, data)) {
            stream.runUntil(() -> lastWriteMillis() > before);
            double cpuMicros = freshness.run(topic, stream);
            stream.stop();
            return new Live(freshness, cpuMicros);
        }
    }

    BenchmarkProcess start(BenchmarkTopic topic, Path data, String... more) throws IOException {
        return setup.openrec(
                "",
                data,
                Stream.concat(
                                Stream.of(
                                        "stream",
                                        "--engine",
                                        engine,
                                        "--kafka",
                                        setup.kafka(),
                                        "--set",
                                        "kafka.event.topic=" + topic.name),
                                Stream.of(more))
                        .toArray(String[]::new));
    }

    private long lastWriteMillis() {
        Matcher revision = REVISION.matcher(String.valueOf(setup.redis().get("openrec:stream")));
        return revision.find() ? Long.parseLong(revision.group(1)) : 0;
    }
}
