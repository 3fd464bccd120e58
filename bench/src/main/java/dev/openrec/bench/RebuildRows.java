package dev.openrec.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The rows about {@code openrec rebuild}. Every run is timed as a whole process, and writes to an empty Redis. */
record RebuildRows(Rig rig, Table table, int small, int large) {
    private record Rebuilt(double seconds, long events) {}

    void run() throws IOException, InterruptedException {
        againstSql(Workload.ofNinetyDays(small, 0), small);
        rig.verify(rig.work().resolve("data"));

        // The last of the 90 days arrives after the first generation.
        Workload workload = Workload.ofNinetyDays(large, 0);
        int beforeLastDay = large - large / 90;
        Path data = history(workload, beforeLastDay);
        rebuild(data);
        workload.writeHistory(data.resolve("hive"), beforeLastDay, large);
        Rebuilt incremental = rebuild(data);
        rig.verify(data);
        Rebuilt full = rebuild(data, "--full");
        addAgainstSql(data, large, full);
        table.addTimes(
                Table.text("Incremental `rebuild` after one more day, %,d", large),
                incremental.seconds(),
                "`--full`",
                full.seconds(),
                0.5);

        Path skewed = history(Workload.ofNinetyDays(large, 0.5), large);
        table.addTimes(
                Table.text("`rebuild`, %,d, half on one item", large),
                rebuild(skewed).seconds(),
                "The ordinary workload",
                full.seconds(),
                2);
        rig.verify(skewed);
    }

    private void againstSql(Workload workload, int size) throws IOException, InterruptedException {
        Path data = history(workload, size);
        addAgainstSql(data, size, rebuild(data));
    }

    private void addAgainstSql(Path data, int size, Rebuilt ours) throws IOException, InterruptedException {
        String events = data.resolve("hive/event").toString();
        double best = Double.MAX_VALUE;
        for (List<String> tuning : rig.tunings()) {
            List<String> options =
                    Stream.concat(tuning.stream(), Stream.of(Rig.BATCH_HEAP)).toList();
            try (Child sql = rig.baseline(
                    SqlCounts.class,
                    options,
                    events,
                    rig.work().resolve("spark").toString())) {
                Child.Ended ended = sql.await();
                if (Long.parseLong(ended.output()) != ours.events()) {
                    throw new IOException(
                            "Spark SQL finds " + ended.output() + " live events, and rebuild " + ours.events());
                }
                best = Math.min(best, ended.seconds());
            }
        }
        table.addTimes(Table.text("`rebuild`, %,d", size), ours.seconds(), "Spark SQL", best, 2.5);
    }

    private Path history(Workload workload, int messages) throws IOException {
        Table.note("Writing %,d messages", messages);
        Path data = rig.freshData();
        workload.writeHistory(data.resolve("hive"), 0, messages);
        return data;
    }

    private Rebuilt rebuild(Path data, String... more) throws IOException, InterruptedException {
        rig.redis().flushAll();
        String[] arguments =
                Stream.concat(Stream.of("rebuild", "--json"), Stream.of(more)).toArray(String[]::new);
        try (Child rebuild = rig.openrec(Rig.BATCH_HEAP, data, arguments)) {
            Child.Ended ended = rebuild.await();
            Table.note("%s: %.1f s", String.join(" ", arguments), ended.seconds());
            return new Rebuilt(
                    ended.seconds(),
                    new ObjectMapper()
                            .readTree(ended.output())
                            .at("/counts/events")
                            .asLong());
        }
    }
}
