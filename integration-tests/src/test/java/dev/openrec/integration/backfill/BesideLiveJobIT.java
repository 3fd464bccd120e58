package dev.openrec.integration.backfill;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.integration.support.CommandProcess;
import dev.openrec.integration.support.CommandResult;
import dev.openrec.integration.support.StreamTestBase;
import dev.openrec.testkit.TestJson;
import dev.openrec.testkit.TestMessages;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.ScanParams;

/** Batch jobs, again and again, while a live job changes the same keys. */
class BesideLiveJobIT extends StreamTestBase {
    private static final List<String> JOBS = List.of("backfill --older-than 0s", "rebuild", "verify --repair");
    private static final Map<String, List<String>> FAULTS = Map.of(
            JOBS.get(0), List.of("/reasons/missing", "/reasons/behindHistory", "/eventSetsWritten"),
            JOBS.get(2), List.of("/different", "/missing", "/extra", "/extraMembers"));
    private static final int HOT = 5;

    /** What is added at one tick is deleted this many later, so that history has it live while it is being deleted. */
    private static final int LIFE_TICKS = 40;

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final AtomicBoolean going = new AtomicBoolean(true);

    @AfterEach
    void stopThreads() {
        threads.shutdownNow();
    }

    @Test
    void besideTheStreamNothingGoesBackAndNoMismatchIsFalse() throws Exception {
        rig.sendRandom(1);
        CommandProcess stream = rig.start();
        Future<?> load = threads.submit(this::sendLoad);
        stream.await(() -> rig.eventCount("user:{h0}") > LIFE_TICKS / HOT
                && !rig.sandbox.files("hive/user").isEmpty());
        Future<Integer> deletionsSeen = threads.submit(this::watch);
        long newer = 0;

        for (int round = 0; round < 3; round++) {
            for (String job : JOBS) {
                JsonNode summary = rig.run(job + " --json").json();
                for (String fault : FAULTS.getOrDefault(job, List.of())) {
                    assertThat(summary.at(fault).asLong(-1))
                            .as("%s in %s", fault, summary)
                            .isZero();
                }
                newer += summary.path("newer").asLong();
            }
        }
        going.set(false);

        load.get();
        assertThat(deletionsSeen.get()).isPositive();
        assertThat(newer).isPositive();
        stream.signal("TERM");
        assertThat(stream.finish().succeeded().err()).doesNotContain("Paused");
        rig.catchUp().succeeded();
        rig.assertServesItsHistory();
        assertThat(rig.run("verify --json").json().path("newer").asInt(-1)).isZero();
    }

    @Test
    void besideDataProcessorNothingGoesBackEither() throws Exception {
        int victims = 2000;
        long old = rig.now - 3600;
        for (String type : List.of("user", "item", "event")) {
            rig.sandbox.addHistory(
                    type + "/dt=1/old",
                    IntStream.range(0, victims)
                            .mapToObj(n -> victim(type, "INSERT", n, old))
                            .toList());
        }
        // The snapshots are ours, as after an earlier batch job: they no longer show who keeps the sets.
        rig.run("rebuild").succeeded();
        try (Jedis upstream = new Jedis("127.0.0.1", rig.redis.port())) {
            writeAsUpstream(upstream, 0);
            Future<?> writer = threads.submit(() -> {
                for (int tick = 1; going.get(); tick++) {
                    writeAsUpstream(upstream, tick);
                    Thread.sleep(20);
                }
                return null;
            });
            Future<Integer> deletionsSeen = threads.submit(this::watch);

            for (int round = 0; round < 2; round++) {
                for (String job : JOBS) {
                    CommandResult result = rig.run(job);
                    // Sets that differ are reported, and only reported.
                    assertThat((job.startsWith("verify") ? result.foundFaults() : result.succeeded()).out())
                            .containsPattern("(another|other) job");
                }
            }
            going.set(false);

            writer.get();
            assertThat(deletionsSeen.get()).isPositive();
        }
        assertThat(rig.redis.client().get("feature:user:{h0}")).doesNotContain("revision");
    }

    @Test
    void whatAKilledStreamLeftStaysAndIsPointedOut() throws Exception {
        rig.send("event", rig.clicks(0, 1));
        rig.catchUp().succeeded();
        CommandProcess stream = rig.start("--set", "stream.checkpoint.ms=600000");
        rig.send("event", rig.clicks(1, 2));
        stream.await(() -> rig.clickCount() == 2);
        rig.send("event", rig.clicks(2, 3));
        stream.await(() -> rig.clickCount() == 3);
        stream.kill();
        rig.sandbox.clock = Instant.now().getEpochSecond() + 60;

        for (String job : List.of("backfill", "verify --repair")) {
            assertThat(rig.sandbox.run(job).succeeded().out()).contains("The stream ended without a checkpoint");
        }
        assertThat(rig.clickCount()).isEqualTo(3);
    }

    private Void sendLoad() throws Exception {
        for (int tick = 0; going.get(); tick++) {
            long now = Instant.now().getEpochSecond();
            for (String type : List.of("user", "item", "event")) {
                List<String> messages = new ArrayList<>(List.of(victim(type, "INSERT", tick, now)));
                if (tick >= LIFE_TICKS) {
                    messages.add(victim(type, "DELETE", tick - LIFE_TICKS, now + 1));
                }
                for (int n = 0; type.equals("event") && n < 20; n++) {
                    messages.add(TestMessages.event(tick + "-" + n, "h" + n % HOT, "i" + n, "click", now));
                }
                rig.kafka.send(rig.prefix + type, messages);
            }
            Thread.sleep(50);
        }
        return null;
    }

    /** Plain SETs, with history far behind. The sets change with no snapshot to show it, as when that sink lags. */
    private static void writeAsUpstream(Jedis redis, int tick) {
        long now = Instant.now().getEpochSecond();
        redis.set(
                "feature:user:{h" + tick % HOT + "}",
                TestJson.quoted("{'asOfTime':%s,'catalogSha256':'7a','features':{'event_count':%s}}")
                        .formatted(now, 1_000_000 + tick));
        for (String type : List.of("user", "item")) {
            redis.set("mutation:" + type + ":{v" + tick + "}", now * 1000 + ":1");
            redis.del(type + ":{v" + tick + "}");
        }
        redis.zrem("new:{live}", "v" + tick);
        if (tick % 2 == 0) {
            redis.zrem("event:{w" + tick / 2 % HOT + "}:live:click", "v" + tick);
        }
    }

    /** A user, an item, and two events: half are members of a few users' sets, and half count for the hot users. */
    private static String victim(String type, String operation, int n, long time) {
        String data = type.equals("event")
                ? "{'eventId':'v%s','userId':'%s','itemId':'v%s','scene':'live','type':'click','time':'%s'}"
                        .formatted(n, n % 2 == 0 ? "w" + n / 2 % HOT : "x" + n % HOT, n, time)
                : "{'id':'v%s','scene':'live','pubTime':'%s'}".formatted(n, n % 50);
        return TestMessages.envelope(type, operation, time * 1000, TestJson.quoted(data));
    }

    /** Fails if a hot user's count falls, or if something that has gone comes back. Returns how many have gone. */
    private int watch() {
        long[] counts = new long[HOT];
        Set<String> gone = new HashSet<>();
        Set<String> before = Set.of();
        try (Jedis redis = new Jedis("127.0.0.1", rig.redis.port())) {
            while (going.get()) {
                Set<String> present = new HashSet<>();
                for (int n = 0; n < HOT; n++) {
                    long count = TestJson.parse(requireNonNullElse(redis.get("feature:user:{h" + n + "}"), "{}"))
                            .at("/features/event_count")
                            .asLong();
                    assertThat(count).isGreaterThanOrEqualTo(counts[n]);
                    counts[n] = count;
                    redis.zrange("event:{w" + n + "}:live:click", 0, -1)
                            .forEach(member -> present.add("member " + member));
                }
                for (String type : List.of("user", "item")) {
                    present.addAll(redis.scan(
                                    "0", new ScanParams().match(type + ":{v*").count(1_000_000))
                            .getResult());
                }
                assertThat(present).noneMatch(gone::contains);
                assertThat(redis.zrange("new:{live}", 0, -1)).noneMatch(id -> gone.contains("item:{" + id + "}"));
                before.stream().filter(name -> !present.contains(name)).forEach(gone::add);
                before = present;
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
            }
        }
        return gone.size();
    }
}
