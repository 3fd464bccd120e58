package dev.openrec.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Benchmarks {@code openrec rebuild}. Every run is timed as a whole process, and writes to an empty Redis. */
record RebuildBenchmark(BenchmarkEnvironment setup, BenchmarkResultTable table, int small, int large) {
    private record Rebuilt(double seconds, long events) {}

    void run() throws IOException, InterruptedException {
        againstSql(BenchmarkWorkload.ofNinetyDays(small, 0), small);
        setup.verify(setup.work().resolve("data"));

        Path data = history(BenchmarkWorkload.ofNinetyDays(large, 0), large);
        Rebuilt full = rebuild(data);
        addAgainstSql(data, large, full);

        Path skewed = history(BenchmarkWorkload.ofNinetyDays(large, 0.5), large);
        table.addTimes(
                BenchmarkResultTable.text("`rebuild`, %,d, half on one item", large),
                rebuild(skewed).seconds(),
                "The ordinary workload",
                full.seconds(),
                2);
        setup.verify(skewed);
    }

    private void againstSql(BenchmarkWorkload workload, int size) throws IOException, InterruptedException {
        Path data = history(workload, size);
        addAgainstSql(data, size, rebuild(data));
    }

    private void addAgainstSql(Path data, int size, Rebuilt ours) throws IOException, InterruptedException {
        String events = data.resolve("hive/event").toString();
        double best = Double.MAX_VALUE;
        for (List<String> tuning : setup.baselineJvmOptions()) {
            List<String> options = Stream.concat(tuning.stream(), Stream.of(BenchmarkEnvironment.BATCH_HEAP))
                    .toList();
            try (BenchmarkProcess sql = setup.baseline(
                    SparkSqlBaseline.class,
                    options,
                    events,
                    setup.work().resolve("spark").toString())) {
                BenchmarkProcess.Result ended = sql.await();
                if (Long.parseLong(ended.output()) != ours.events()) {
                    throw new IOException(
                            "Spark SQL finds " + ended.output() + " live events, and rebuild " + ours.events());
                }
                best = Math.min(best, ended.seconds());
            }
        }
        table.addTimes(BenchmarkResultTable.text("`rebuild`, %,d", size), ours.seconds(), "Spark SQL", best, 2.5);
    }

    private Path history(BenchmarkWorkload workload, int messages) throws IOException {
        BenchmarkResultTable.note("Writing %,d messages", messages);
        Path data = setup.freshData();
        workload.writeHistory(data.resolve("hive"), 0, messages);
        return data;
    }

    private Rebuilt rebuild(Path data) throws IOException, InterruptedException {
        setup.redis().flushAll();
        BenchmarkProcess.Result ended = setup.runBatchJob(data, "rebuild", "--full", "--json");
        return new Rebuilt(
                ended.seconds(),
                new ObjectMapper().readTree(ended.output()).at("/counts/events").asLong());
    }
}
