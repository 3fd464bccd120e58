package dev.openrec.bench;

import static dev.openrec.bench.BenchmarkResultTable.text;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.openrec.client.EntityFeatures;
import dev.openrec.client.FeatureClient;
import dev.openrec.client.FeatureRequest;
import dev.openrec.client.FeatureResponse;
import dev.openrec.client.FeatureStatus;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.URL;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import redis.clients.jedis.params.ScanParams;
import redis.clients.jedis.resps.ScanResult;

/** Benchmarks reading all features of one user and the hottest items, through the client and through {@code openrec serve}. */
record ReadBenchmark(BenchmarkEnvironment setup, BenchmarkResultTable table) {
    private static final List<String> ITEMS =
            IntStream.range(0, 200).mapToObj(rank -> "i" + rank).toList();
    private static final String USER = "u0";
    private static final int CALLS = 3000;
    private static final int SECONDS_PER_RATE = 4;
    private static final double P99_LIMIT_MILLIS = 25;
    private static final ObjectMapper JSON = new ObjectMapper();

    void run(int small, int large) throws Exception {
        Path data = fillRedis(BenchmarkWorkload.ofNinetyDays(large, 0));
        // Writing back the gigabytes of history would otherwise delay some of the timed calls.
        new ProcessBuilder("sync").inheritIO().start().waitFor();
        measureClient();
        measureServer(data);
        addGrowth(text("%,d", large));
        fillRedis(BenchmarkWorkload.upToNow(BenchmarkPopulation.WIDE, small, 90));
        addGrowth(text("wide, %,d", small));
        fillRedis(
                BenchmarkWorkload.ofNinetyDays(small, 0).withBrands(500),
                setup.home().resolve("examples/features.yaml"));
        addGrowth(text("nine custom features, %,d", small));
    }

    private Path fillRedis(BenchmarkWorkload workload, Path... customFeatures)
            throws IOException, InterruptedException {
        BenchmarkResultTable.note("Writing %,d messages", workload.size());
        Path data = setup.freshData();
        workload.writeHistory(data.resolve("hive"), 0, workload.size());
        for (Path file : customFeatures) {
            try (BenchmarkProcess use = setup.withoutRedis("", data, List.of("catalog", "--use", file.toString()))) {
                use.await();
            }
        }
        try (BenchmarkProcess rebuild = setup.openrec(BenchmarkEnvironment.BATCH_HEAP, data, "rebuild")) {
            rebuild.await();
        }
        return data;
    }

    void measureClient() throws Exception {
        byte[][] keys = IntStream.rangeClosed(0, ITEMS.size())
                .mapToObj(n -> ("baseline:" + n).getBytes(UTF_8))
                .toArray(byte[][]::new);
        Stream.of(keys).forEach(key -> setup.redis().set(key, new byte[400]));
        Latencies baseline = afterWarmUp(() -> setup.redis().mget(keys));
        setup.redis().del(keys);
        try (FeatureClient client = FeatureClient.create("redis://127.0.0.1:" + setup.redisPort())) {
            Callable<Boolean> read = () -> {
                FeatureResponse response =
                        client.read(FeatureRequest.of("user", List.of(USER)).and("item", ITEMS));
                requireCurrent(response.entity("user", USER));
                response.entities("item").forEach(ReadBenchmark::requireCurrent);
                return true;
            };
            Latencies measured = afterWarmUp(read);
            table.add(
                    "Client, one user and 200 items",
                    measured.toString(),
                    "`MGET` of 201 values of 400 bytes: " + baseline,
                    "median at most 3 ms, and at most 4 times the baseline plus 1 ms; p99 at most 10 ms",
                    measured.median() <= Math.min(3, 4 * baseline.median() + 1) && measured.p99() <= 10);
            addHighestRate("Client", read, measured);
        }
    }

    void measureServer(Path data) throws Exception {
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        URL url =
                URI.create("http://127.0.0.1:" + port + "/get-online-features").toURL();
        byte[] body = JSON.writeValueAsBytes(Map.of(
                "features",
                List.of("user:*", "item:*"),
                "entities",
                Map.of("user", Collections.nCopies(ITEMS.size(), USER), "item", ITEMS),
                "full_feature_names",
                true));
        // By default, Java keeps only five connections to a server open.
        System.setProperty("http.maxConnections", "64");
        try (BenchmarkProcess server = setup.openrec("", data, "serve", "--port", String.valueOf(port))) {
            server.runUntil(() -> isListening(port));
            Callable<Long> read = () -> post(url, body, OutputStream.nullOutputStream());
            Latencies measured = afterWarmUp(read);
            table.add(
                    text("HTTP, the same, with a reply of %,d bytes", read.call()),
                    measured.toString(),
                    "",
                    "median at most 8 ms",
                    measured.median() <= 8);
            addHighestRate("HTTP", read, measured);
            ByteArrayOutputStream reply = new ByteArrayOutputStream();
            post(url, body, reply);
            for (JsonNode statuses : JSON.readTree(reply.toByteArray()).findValues("statuses")) {
                if (!statuses.toString().replace("PRESENT", "").matches("[^A-Z]*")) {
                    throw new IOException("Some values are not current: " + statuses);
                }
            }
            server.stop();
        }
    }

    /** Raises the rate by a tenth at a time, from a third of what a single caller reaches, until even the median is over the limit. */
    private void addHighestRate(String name, Callable<?> read, Latencies alone) throws Exception {
        int rate = (int) (1000 / alone.median() / 3);
        // This opens the callers' connections.
        Latencies.atRate(read, 2 * rate, SECONDS_PER_RATE);
        Latencies latencies;
        int highestWithin = 0;
        do {
            latencies = Latencies.atRate(read, rate, SECONDS_PER_RATE);
            BenchmarkResultTable.note("%s at %,d a second: %s", name, rate, latencies);
            highestWithin = latencies.p99() <= P99_LIMIT_MILLIS ? rate : highestWithin;
            rate += Math.max(1, rate / 10);
        } while (latencies.median() <= P99_LIMIT_MILLIS);
        table.add(
                name + ", the highest rate with p99 within 25 ms",
                text("%,d a second", highestWithin),
                "",
                "none",
                true);
    }

    /** Deletes the keys that only readers need, and compares Redis's memory. */
    private void addGrowth(String workload) {
        long with = usedMemory();
        String cursor = ScanParams.SCAN_POINTER_START;
        do {
            ScanResult<String> page = setup.redis()
                    .scan(cursor, new ScanParams().match("openrec:compact:*").count(5000));
            setup.redis()
                    .del(Stream.concat(Stream.of("openrec:definitions"), page.getResult().stream())
                            .toArray(String[]::new));
            cursor = page.getCursor();
        } while (!cursor.equals(ScanParams.SCAN_POINTER_START));
        long without = usedMemory();
        table.add(
                "Redis with compact snapshots, " + workload,
                text("%,d MB: %.1f%% more", with / 1_000_000, 100.0 * (with - without) / without),
                text("Without them: %,d MB", without / 1_000_000),
                "at most 25% more",
                4 * with <= 5 * without);
    }

    private long usedMemory() {
        return Long.parseLong(setup.redis().info("memory").replaceFirst("(?s).*used_memory:(\\d+).*", "$1"));
    }

    private static Latencies afterWarmUp(Callable<?> call) throws Exception {
        Latencies.of(call, CALLS);
        return Latencies.of(call, CALLS);
    }

    private static void requireCurrent(EntityFeatures entity) {
        for (int position = 0; position < entity.featureNames().size(); position++) {
            if (entity.status(position) != FeatureStatus.CURRENT || entity.value(position) == null) {
                throw new IllegalStateException("Some values are not current: " + entity);
            }
        }
    }

    private static long post(URL url, byte[] body, OutputStream reply) throws IOException {
        HttpURLConnection request = (HttpURLConnection) url.openConnection();
        request.setDoOutput(true);
        try (OutputStream out = request.getOutputStream()) {
            out.write(body);
        }
        try (InputStream in = request.getInputStream()) {
            return in.transferTo(reply);
        }
    }

    private static boolean isListening(int port) {
        try (Socket probe = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return probe.isConnected();
        } catch (IOException notYet) {
            return false;
        }
    }
}
