package dev.openrec.integration.serving;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.integration.support.CommandProcess;
import dev.openrec.integration.support.CommandResult;
import dev.openrec.integration.support.RedisTestBase;
import dev.openrec.integration.support.StreamTestBase;
import dev.openrec.testkit.Await;
import dev.openrec.testkit.RedisServer;
import dev.openrec.testkit.TestMessages;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.args.ClientPauseMode;

/** Covers a Redis that restarts, evicts keys, or has keys of the wrong type. */
class RedisFaultsIT extends StreamTestBase {
    private static final int USERS = 3000;

    @Test
    void aRebuildWritesTheOtherKeysAndItsGenerationDespiteAKeyOfTheWrongType() throws Exception {
        fixture.sandbox.addHistory("event/dt=1/a", List.of(fixture.clicks(0, 2)));
        fixture.redis.client().set("event:{u}:home:click", "no set");

        fixture.run("rebuild").failed(1, "event:{u}:home:click", "verify --repair", "Everything else has been written");

        assertThat(fixture.clickCount()).isEqualTo(2);
        assertThat(fixture.sandbox.generations()).hasSize(1);
    }

    @Test
    void aRebuildWritesAgainAfterRedisRestartsFromAnOldDump() throws Exception {
        fixture.sandbox.addHistory(
                "user/dt=1/a",
                IntStream.range(0, 50)
                        .mapToObj(n -> TestMessages.insert("user", 1, "{'id':'u" + n + "'}"))
                        .toList());
        fixture.sandbox.addHistory("event/dt=1/a", clicks("a", 0, 50));
        try (RedisServer redis = new RedisServer("hz 500")) {
            redis.client().clientPause(60_000, ClientPauseMode.WRITE);
            CompletableFuture<CommandResult> rebuild =
                    CompletableFuture.supplyAsync(() -> fixture.run("rebuild --redis", redis.url()));
            allowWritesUntil(redis, () -> redis.client().exists("openrec:origin") || rebuild.isDone());
            redis.client().save();
            allowWritesUntil(redis, () -> redis.keys("user:*").size() == 50 || rebuild.isDone());
            redis.kill();
            redis.start();

            assertThat(rebuild.get().succeeded().err()).contains("Going over Redis again");
            fixture.sandbox.assertIsServedBy(redis, 3);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void keysOfTheWrongTypeBlockNoOtherKeyAndCanBeRepaired(String engine) throws Exception {
        Jedis redis = fixture.redis.client();
        redis.set("event:{u}:home:click", "not a set");
        redis.hset("new:{home}", "not", "a set");
        CommandProcess stream = fixture.start("--engine", engine);
        fixture.send("item", item("i", "home", 1), item("j", "other", 1));
        fixture.send("event", fixture.clicks(0, 2));
        fixture.send("event", TestMessages.event("v1", "v", "i", "click", fixture.now));

        stream.await(() -> redis.exists("event:{v}:home:click", "new:{other}") == 2 && fixture.clickCount() == 2);
        stream.await(() -> status().contains("2 keys of the wrong type") && fixture.isAllCommitted());
        assertThat(fixture.run("status --check").foundFaults().out())
                .contains("event:{u}:home:click", "new:{home}", "verify --repair");
        assertThat(stream.errSoFar()).contains("2 keys of the wrong type").doesNotContain("Paused");

        fixture.run("verify --repair").succeeded();

        stream.await(() -> stream.errSoFar().contains("Resumed")
                && fixture.run("status --check").status() == 0);
        stream.signal("TERM");
        stream.finish().succeeded();
        fixture.assertServesItsHistory();
    }

    @ParameterizedTest
    @CsvSource({"light,allkeys-lru", "flink,allkeys-random"})
    void aRedisThatEvictsServesNewEventsAndNoWrongValueAndIsRefilledOnceItHasRoom(String engine, String policy)
            throws Exception {
        try (RedisServer small = new RedisServer("maxmemory 5mb", "maxmemory-policy " + policy)) {
            Jedis redis = small.client();
            fixture.sandbox.environment.put("OPENREC_REDIS", small.url());
            List<String> items = List.of("a1", "a2", "a3", "a4", "a5", "a6", "a7");
            for (String item : items) {
                fixture.sandbox.addHistory("event/dt=1/" + item, clicks(item, 0, USERS));
            }
            fixture.sandbox.addHistory("item/dt=1/a", List.of(item("a", "home", 1), item("b", "home", 2)));
            CommandProcess stream = fixture.start("--engine", engine);
            stream.await(() -> status().contains("evicts keys") && isComplete(redis));

            assertThat(small.sortedSets("event:*").values())
                    .filteredOn(set -> !set.isEmpty())
                    .isNotEmpty()
                    .allMatch(set -> set.size() == items.size());

            // Delete these keys, so that the test does not depend on which keys Redis has evicted.
            redis.del("event:{u0}:home:click", "new:{home}", "mutation:item:{a}", "openrec:stream", "openrec:origin");
            fixture.send("event", clicks("b", 0, 1).toArray(String[]::new));
            stream.await(() -> redis.exists("event:{u0}:home:click"));
            assertThat(small.sortedSet("event:{u0}:home:click")).hasSize(items.size() + 1);
            fixture.send("item", item("c", "home", 3));
            stream.await(() -> redis.zcard("new:{home}") == 3);

            assertThat(fixture.run("status --check").foundFaults().out()).contains("evicts keys", "maxmemory");
            fixture.run("rebuild").failed(1, "evicts keys");
            assertThat(stream.errSoFar()).contains("evicts keys").doesNotContain("flushed", "has room");

            redis.configSet("maxmemory", "500mb");

            stream.await(() -> small.keys("feature:user:*").size() == USERS
                    && fixture.run("status --check").status() == 0
                    && fixture.isAllCommitted()
                    && small.keys("event:*").size() == USERS);
            stream.signal("TERM");
            assertThat(stream.finish().succeeded().err())
                    .contains("Publishing everything again: Redis has evicted keys");
            fixture.sandbox.assertIsServedBy(small, 3);
        }
    }

    @Test
    void withoutInfoAnEvictedCommitMarkerIsStillDistinguishedFromAFlush() throws Exception {
        try (RedisServer small = new RedisServer("user app on >pw ~* +@all -@dangerous")) {
            fixture.sandbox.environment.put("OPENREC_REDIS", "redis://app:pw@127.0.0.1:" + small.port());
            fixture.send("event", fixture.clicks(0, 1));
            CommandProcess stream = fixture.start();
            stream.await(() -> small.client().exists("feature:user:{u}") && fixture.isAllCommitted());

            small.client().flushAll();
            stream.await(() -> isComplete(small.client()));
            assertThat(stream.errSoFar()).contains("has been flushed").doesNotContain("evict");

            small.client().del("openrec:stream");
            stream.await(() -> status().contains("+info"));
            fixture.send("event", clicks("a", 0, 1).toArray(String[]::new));
            stream.await(() -> small.client().exists("event:{u0}:home:click"));
            assertThat(stream.errSoFar()).containsOnlyOnce("Publishing everything again");
        }
    }

    /** Lets Redis accept writes for a few milliseconds at a time, so that a job cannot run far beyond the condition. */
    private static void allowWritesUntil(RedisServer redis, BooleanSupplier condition) throws Exception {
        Await.until(() -> {
            try (Pipeline step = redis.client().pipelined()) {
                step.sendCommand(Protocol.Command.CLIENT, "UNPAUSE");
                step.sendCommand(Protocol.Command.WAIT, "1", "5");
                step.sendCommand(Protocol.Command.CLIENT, "PAUSE", "60000", "WRITE");
            }
            return condition.getAsBoolean();
        });
    }

    private static boolean isComplete(Jedis redis) {
        return Objects.toString(redis.get("openrec:stream")).contains("\"complete\":true");
    }

    private String status() {
        return fixture.run("status").out();
    }

    /** Returns one click on the item for each user in the range. */
    private List<String> clicks(String item, int fromUser, int toUser) {
        return IntStream.range(fromUser, toUser)
                .mapToObj(n -> TestMessages.event(item + "-" + n, "u" + n, item, "click", fixture.now - 60))
                .toList();
    }

    private static String item(String id, String scene, long pubTime) {
        return RedisTestBase.item(id, 1, scene, pubTime);
    }
}
