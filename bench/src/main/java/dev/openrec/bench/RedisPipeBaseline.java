package dev.openrec.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.params.ScanParams;
import redis.clients.jedis.resps.ScanResult;
import redis.clients.jedis.util.RedisOutputStream;

/** Loads the keys that Redis holds into the emptied Redis again, with {@code redis-cli --pipe}. No restore can be faster. */
record RedisPipeBaseline(BenchmarkEnvironment setup) {
    /** The first load also pays for reading the file and for growing Redis, so the fastest of this many counts. */
    private static final int LOADS = 3;

    /** Returns the seconds that the load takes. */
    double run() throws IOException, InterruptedException {
        Path commands = setup.work().resolve("keys.resp");
        // This is the only hash, and the pipe loads only strings and sorted sets.
        setup.redis().del("openrec:definitions");
        long keys = setup.redis().dbSize();
        try (RedisOutputStream out = new RedisOutputStream(Files.newOutputStream(commands), 1 << 16)) {
            writeCommands(out);
            out.flush();
        }
        try {
            double fastest = Double.MAX_VALUE;
            for (int load = 0; load < LOADS; load++) {
                fastest = Math.min(fastest, load(commands, keys));
            }
            return fastest;
        } finally {
            Files.delete(commands);
        }
    }

    private double load(Path commands, long keys) throws IOException, InterruptedException {
        setup.redis().flushAll();
        List<String> pipe = List.of(
                "sh",
                "-c",
                "exec redis-cli -p \"$1\" --pipe <\"$2\"",
                "sh",
                "" + setup.redisPort(),
                commands.toString());
        try (BenchmarkProcess load = new BenchmarkProcess(pipe, Map.of(), setup.work())) {
            double seconds = load.await().seconds();
            if (setup.redis().dbSize() != keys) {
                throw new IOException("The pipe loaded " + setup.redis().dbSize() + " keys of " + keys);
            }
            BenchmarkResultTable.note(
                    "redis-cli --pipe: %,d keys, %,d bytes, %.1f s", keys, Files.size(commands), seconds);
            return seconds;
        }
    }

    /** Writes one SET for each string, and one ZADD for each sorted set. */
    private void writeCommands(RedisOutputStream out) {
        forEachPage("string", keys -> {
            List<byte[]> values = setup.redis().mget(keys.toArray(byte[][]::new));
            for (int i = 0; i < keys.size(); i++) {
                Protocol.sendCommand(
                        out,
                        new CommandArguments(Protocol.Command.SET)
                                .add(keys.get(i))
                                .add(values.get(i)));
            }
        });
        forEachPage("zset", keys -> {
            Pipeline pipeline = setup.redis().pipelined();
            var sets = keys.stream()
                    .map(key -> pipeline.zrangeWithScores(key, 0, -1))
                    .toList();
            pipeline.sync();
            for (int i = 0; i < keys.size(); i++) {
                var add = new CommandArguments(Protocol.Command.ZADD).add(keys.get(i));
                sets.get(i)
                        .get()
                        .forEach(member -> add.add((long) member.getScore()).add(member.getBinaryElement()));
                Protocol.sendCommand(out, add);
            }
        });
    }

    private void forEachPage(String type, Consumer<List<byte[]>> action) {
        byte[] cursor = ScanParams.SCAN_POINTER_START_BINARY;
        ScanResult<byte[]> page;
        do {
            page = setup.redis().scan(cursor, new ScanParams().count(1000), type.getBytes(UTF_8));
            if (!page.getResult().isEmpty()) {
                action.accept(page.getResult());
            }
            cursor = page.getCursorAsBytes();
        } while (!page.isCompleteIteration());
    }
}
