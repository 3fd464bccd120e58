package dev.openrec.integration.backfill;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.integration.support.CommandProcess;
import dev.openrec.integration.support.CommandResult;
import dev.openrec.integration.support.RedisTestBase;
import dev.openrec.integration.support.StreamTestBase;
import dev.openrec.testkit.TcpProxy;
import dev.openrec.testkit.TestMessages;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Verify beside a stream that changes the same few keys many times a second. */
class BusyKeysIT extends StreamTestBase {
    private static final List<String> ACTIONS = List.of("click", "expose", "buy");

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final AtomicBoolean corrupting = new AtomicBoolean();

    @AfterEach
    void stopThreads() {
        threads.shutdownNow();
    }

    @ParameterizedTest
    @ValueSource(strings = {"--engine=light", "--engine=flink"})
    void rightKeysMatchAndWrongOnesAreFoundButNotCalledRepaired(String engine) throws Exception {
        rig.sandbox.environment.put("OPENREC_REDIS_NEW_MAX_ITEMS", "100");
        // The item i0 then has tiles, and more events than a task keeps in memory.
        rig.sandbox.addHistory(
                "event/dt=1/earlier",
                IntStream.range(0, 5200)
                        .mapToObj(n -> event("earlier" + n, "i0", "click", 1, rig.now - 1 - n * 400L)
                                .replace("\"u\"", "\"other\"")
                                .replace("books", "c".repeat(900)))
                        .toList());
        rig.send("event", TestMessages.event("old", "u", "quiet", "click", rig.now - 100));
        try (TcpProxy link = new TcpProxy()) {
            link.passToRedis(
                    rig.redis.port(),
                    commands -> corrupting.get()
                            ? commands.replace("books", "boots")
                                    .replace("\n777", "\n778")
                                    .replace("\nquiet", "\nquite")
                            : commands);
            CommandProcess stream = rig.start(
                    engine,
                    "--redis",
                    "redis://127.0.0.1:" + link.port(),
                    "--set",
                    "job.parallelism=2",
                    "--set",
                    "stream.checkpoint.ms=2000");
            Future<?> load = threads.submit(this::sendLoad);
            stream.await(() ->
                    rig.clickCount() > 50 && !rig.sandbox.files("hive/user").isEmpty());

            CommandResult right = rig.run("verify --json");
            assertThat(right.err()).contains("Waiting for two of the stream's checkpoints");
            assertThat(right.json().path("newer").asLong()).as(right.out()).isZero();

            corrupting.set(true);
            rig.redis.client().zrem("event:{u}:home:click", "quiet");
            stream.await(() -> rig.redis.client().get("feature:user:{u}").contains("boots")
                    && rig.redis.client().get("user:{u}").contains("boots")
                    && rig.redis.sortedSet("new:{home}").get("busy") == 778);
            CommandResult wrong = rig.run("verify --repair").foundFaults();

            assertThat(wrong.out())
                    .contains(
                            "feature:user:{u}: preferred_categories is",
                            "user:{u}: its JSON is not",
                            "event:{u}:home:click: lacks \"quiet\"\n",
                            "new:{home}: \"busy\" has the score 778, not 777",
                            "4 different and 0 missing",
                            "Repaired 0 keys",
                            "Not to be repaired now: 4 keys");
            assertThat(load).isNotDone();
        }
    }

    @Test
    void aRepairThatIsOverwrittenIsNotClaimed() throws Exception {
        rig.send("event", rig.clicks(0, 2));
        CommandProcess stream = rig.start();
        stream.await(() -> rig.clickCount() == 2);
        long served = System.currentTimeMillis();
        stream.await(() -> new DataFolder(FileLocation.of(rig.sandbox.data.toFile()))
                .durableWatermark()
                .filter(mark -> mark.toEpochMilli() > served)
                .isPresent());
        stream.signal("STOP");
        miscount("user:{u}");
        miscount("item:{i}");

        Future<CommandResult> repair = threads.submit(() -> rig.run("verify --repair"));
        stream.await(() -> rig.clickCount() == 2);
        miscount("user:{u}");
        stream.signal("CONT");

        assertThat(repair.get().foundFaults().out())
                .contains("2 different", "Repaired 1 key.", "Not to be repaired now: 1 key");
    }

    private void miscount(String entity) {
        RedisTestBase.editSnapshot(
                rig.redis.client(),
                entity,
                snapshot -> snapshot.withObject("/features").put("event_count", 9));
    }

    /** Events come on time and days late, and some are corrected or deleted soon after. */
    private Void sendLoad() throws Exception {
        for (int tick = 0; ; tick++) {
            long millis = System.currentTimeMillis();
            List<String> events = new ArrayList<>();
            for (int n = 0; n < ACTIONS.size(); n++) {
                events.add(event(
                        tick + "-" + n,
                        "i" + (tick + n) % 7,
                        ACTIONS.get(n),
                        millis,
                        millis / 1000 - (n == 2 ? 86_400L * (tick % 3) : 0)));
            }
            if (tick >= 30 && tick % 5 == 0) {
                events.add(TestMessages.delete("event", millis, "{'eventId':'%s-0'}".formatted(tick - 30)));
                events.add(event((tick - 3) + "-1", "i0", "click", millis, millis / 1000));
            }
            rig.kafka.send(rig.prefix + "event", events);
            rig.send("user", TestMessages.insert("user", millis, "{'id':'u','likes':'books'}"));
            rig.send(
                    "item",
                    TestMessages.insert("item", millis, "{'id':'busy','scene':'home','pubTime':'777'}"),
                    TestMessages.insert(
                            "item", millis, "{'id':'moving','scene':'home','pubTime':'%s'}".formatted(1000 + tick)));
            Thread.sleep(80);
        }
    }

    private static String event(String id, String item, String action, long millis, long time) {
        return TestMessages.insert(
                "event",
                millis,
                ("{'eventId':'%s','userId':'u','itemId':'%s','scene':'home','type':'%s','value':'1','time':'%s',"
                                + "'extFields':{'_openrecItemContext':{'category':'books'}}}")
                        .formatted(id, item, action, time));
    }
}
