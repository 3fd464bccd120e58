package dev.openrec.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The rows about recall: the build, and the stream with it turned on. */
record RecallRows(Rig rig, Table table, int small, int large) {
    private static final String[] ON = {"--set", "recall.enabled=true"};

    /** A click of a user of its own, whose lists have nothing else. */
    private record Probe(String key, long sentMillis) {}

    void run() throws Exception {
        Streams streams = new Streams(rig, "light");
        try (Topic topic = streams.filled(small, 0)) {
            double off = streams.catchUp(topic, rig.freshData(), small).rate();
            Path data = rig.freshData();
            double on = streams.catchUp(topic, data, small, ON).rate();
            table.add(
                    Table.text("Stream catch-up with recall, %,d", small),
                    Table.text("%,.0f a second: %.0f%%", on, 100 * on / off),
                    Table.text("Without: %,.0f a second", off),
                    "at least 70%",
                    on >= 0.7 * off);
            build(data, small);
            for (int rate : List.of(Freshness.RATE / 2, Freshness.RATE)) {
                addDelays(Table.text("Click to list at %,d a second", rate), clicks(streams, topic, data, rate, ON));
            }
            withHBase(streams);
        }
        Path data = rig.freshData();
        Workload.ofNinetyDays(large, 0).writeHistory(data.resolve("hive"), 0, large);
        build(data, large);
    }

    /** On a state of its own, since HBase would first have to take every old event. */
    private void withHBase(Streams streams) throws Exception {
        String quorum = System.getenv("HBASE");
        if (quorum == null) {
            return;
        }
        try (Topic topic = streams.filled(small / 100, 0)) {
            Path data = rig.freshData();
            Workload.ofNinetyDays(small / 100, 0).writeHistory(data.resolve("hive"), 0, small / 100);
            seconds(data, "recall", "build");
            int rate = Freshness.RATE / 5;
            Freshness.Spread delays = clicks(
                    streams,
                    topic,
                    data,
                    rate,
                    Stream.of(
                                    "recall.enabled=true",
                                    "hbase.enabled=true",
                                    "hbase.zookeeper.quorum=" + quorum,
                                    "hbase.table.prefix=openrec_bench_")
                            .map(setting -> "--set=" + setting)
                            .toArray(String[]::new));
            addDelays(Table.text("Click to list at %,d a second, with HBase", rate), delays);
        }
    }

    private void addDelays(String row, Freshness.Spread delays) {
        table.add(row, delays.toString(), "", "p99 under 1 s", delays.isUnder(1));
    }

    private void build(Path data, int size) throws IOException, InterruptedException {
        double rebuild = seconds(data, "rebuild", "--full");
        table.addTimes(
                Table.text("`recall build`, %,d", size),
                seconds(data, "recall", "build", "--full"),
                "`rebuild`",
                rebuild,
                1.5);
        if (rig.redis().zcard("item-cf-i2i:{i0}:home") == 0) {
            throw new IOException("recall build gave the busiest item no neighbour");
        }
    }

    private double seconds(Path data, String... arguments) throws IOException, InterruptedException {
        try (Child command = rig.openrec(Rig.BATCH_HEAP, data, arguments)) {
            return command.await().seconds();
        }
    }

    private Freshness.Spread clicks(Streams streams, Topic topic, Path data, int rate, String... options)
            throws IOException, InterruptedException {
        List<Long> delays = new ArrayList<>();
        List<Probe> awaited = new ArrayList<>();
        try (Child stream = streams.start(topic, data, options)) {
            Probe first = click(topic);
            stream.runUntil(() -> rig.redis().exists(first.key()));
            Instant start = Instant.now();
            int seconds = Freshness.WARM_UP_SECONDS + Freshness.TIMED_SECONDS;
            Workload traffic = new Workload(rate, rate * seconds, start, start.plusSeconds(seconds), 0);
            for (int number = 0; number < traffic.size() || !awaited.isEmpty(); Thread.sleep(20)) {
                long due = Math.min(traffic.size(), (System.currentTimeMillis() - start.toEpochMilli()) * rate / 1000);
                for (; number < due; number++) {
                    topic.send(traffic.message(number));
                    if (number >= rate * Freshness.WARM_UP_SECONDS && number % (rate / 50) == 0) {
                        awaited.add(click(topic));
                    }
                }
                stream.checkAlive();
                awaited.removeIf(probe ->
                        rig.redis().exists(probe.key()) && delays.add(System.currentTimeMillis() - probe.sentMillis()));
            }
            stream.stop();
        }
        return Freshness.Spread.of(delays);
    }

    private static Probe click(Topic topic) {
        Workload.Sent click = Workload.clickOfNewUser();
        topic.send(click);
        return new Probe("openrec:recs:{" + click.user() + "}:home", System.currentTimeMillis());
    }
}
