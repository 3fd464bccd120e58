package dev.openrec.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;

/** Benchmarks training sets and daily partitions. Each run reads all of history, and none writes to Redis. */
record DatasetBenchmark(BenchmarkEnvironment setup, BenchmarkResultTable table, int size) {
    private static final int DAYS = 30;

    void run() throws IOException, InterruptedException {
        BenchmarkWorkload ordinary = BenchmarkWorkload.ofNinetyDays(size, 0);
        Path data = history(ordinary);
        double rebuild = timed(data, "/counts/lines", size, "rebuild", "--full");
        double training = trainingSet(data, ordinary, "parquet");
        table.addTimes(
                BenchmarkResultTable.text("`training-set`, %,d labels and events", size),
                training,
                "`rebuild`",
                rebuild,
                5);
        table.addTimes("The same, as CSV", trainingSet(data, ordinary, "csv"), "`rebuild`", rebuild, 5);
        LocalDate last = LocalDate.ofInstant(ordinary.end(), ZoneOffset.UTC).minusDays(1);
        table.addTimes(
                BenchmarkResultTable.text("`backfill` of %d days, %,d", DAYS, size),
                timed(
                        data,
                        "/written",
                        3 * DAYS,
                        "backfill",
                        "--full",
                        "--from",
                        "" + last.minusDays(DAYS - 1),
                        "--to",
                        "" + last),
                "`rebuild`",
                rebuild,
                4);

        BenchmarkWorkload skewed = BenchmarkWorkload.ofNinetyDays(size, 0.5);
        table.addTimes(
                "`training-set`, half of both on one item",
                trainingSet(history(skewed), skewed, "parquet"),
                "The ordinary workload",
                training,
                2);
    }

    private Path history(BenchmarkWorkload workload) throws IOException {
        BenchmarkResultTable.note("Writing %,d messages and labels", size);
        Path data = setup.freshData();
        workload.writeHistory(data.resolve("hive"), 0, size);
        return data;
    }

    /** Times a training set that has one label per message, at the time of the message's event. */
    private double trainingSet(Path data, BenchmarkWorkload workload, String format)
            throws IOException, InterruptedException {
        Path labels = data.resolve("labels.csv");
        try (Writer out = Files.newBufferedWriter(labels)) {
            out.write("user,item,time,label\n");
            for (int number = 0; number < size; number++) {
                BenchmarkWorkload.GeneratedMessage sent = workload.message(number);
                out.write(sent.user() + "," + sent.item() + "," + sent.time() + "," + number % 2 + "\n");
            }
        }
        return timed(
                data,
                "/labels",
                size,
                "training-set",
                "--labels",
                "" + labels,
                "--to",
                "" + data.resolve("training." + format));
    }

    /** Times a command, and fails unless its JSON summary has {@code count} at the JSON pointer. */
    private double timed(Path data, String pointer, long count, String... arguments)
            throws IOException, InterruptedException {
        List<String> all =
                Stream.concat(Stream.of(arguments), Stream.of("--json")).toList();
        try (BenchmarkProcess command = setup.withoutRedis(BenchmarkEnvironment.BATCH_HEAP, data, all)) {
            BenchmarkProcess.Result ended = command.await();
            if (new ObjectMapper().readTree(ended.output()).at(pointer).asLong() != count) {
                throw new IOException(
                        arguments[0] + " should have " + count + " at " + pointer + ": " + ended.output());
            }
            return ended.seconds();
        }
    }
}
