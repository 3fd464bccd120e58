package dev.openrec.integration.backfill;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.integration.support.CommandResult;
import dev.openrec.integration.support.RedisTestBase;
import dev.openrec.testkit.TestJson;
import dev.openrec.testkit.TestMessages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.resps.Slowlog;

class BackfillIT extends RedisTestBase {
    @Test
    void eachReasonIsCountedAndASecondRunWritesNothing() throws IOException {
        addEvents(
                "a",
                IntStream.range(0, 8)
                        .mapToObj(n -> TestMessages.event("e" + n, "u" + n, "i", "click", NOW - 100_000))
                        .toArray(String[]::new));
        sandbox.run("rebuild").succeeded();
        redis.del("feature:user:{u0}");
        redis.set("feature:user:{u1}", "[]");
        editSnapshot("user:{u2}", snapshot -> snapshot.put("asOfTime", NOW - 86_401));
        editSnapshot("user:{u3}", snapshot -> snapshot.put("exactUntil", NOW - 1));
        editSnapshot("user:{u4}", snapshot -> snapshot.remove("recentEventStats"));
        editSnapshot("user:{u5}", snapshot -> snapshot.put("catalogVersion", 17));
        sandbox.addHistory(
                "event/dt=2020-01-01/late", List.of(TestMessages.event("late", "u6", "i", "buy", 1_577_836_800)));
        long before = changes();

        JsonNode planned = sandbox.run("backfill --dry-run --json").json();
        assertThat(changes()).isEqualTo(before);
        JsonNode done = sandbox.run("backfill --json").json();

        assertThat(done.path("reasons"))
                .isEqualTo(planned.path("reasons"))
                .isEqualTo(
                        TestJson.parse(
                                TestJson.quoted(
                                        "{'missing':1,'damaged':1,'old':2,'noRecentEventStats':1,'otherCatalog':1,'behindHistory':2}")));
        assertThat(List.of("written", "upToDate", "eventSetsWritten"))
                .map(name -> done.path(name).asInt())
                .containsExactly(8, 1, 1);
        assertThat(done.at("/read/files").asInt()).isOne();
        sandbox.assertIsServedBy(server, 3);

        before = changes();
        sandbox.clock += 3600;
        CommandResult second = sandbox.run("backfill").succeeded();

        assertThat(second.out()).startsWith("Nothing to write");
        assertThat(second.err().lines()).hasSize(1);
        assertThat(changes()).isEqualTo(before);
        assertThat(sandbox.run("backfill --older-than 30m").succeeded().out()).contains("9 old");
    }

    @Test
    void anIdleDataProcessorsSetsAreLeftAloneUntilItIsDeclaredStopped() throws IOException {
        addEvents(
                "a",
                TestMessages.event("e1", "u", "i", "click", NOW - 200_000),
                TestMessages.event("e2", "u", "deleted", "click", NOW - 200_000));
        String dataProcessorSnapshot = TestJson.quoted("{'asOfTime':%s,'catalogSha256':'7a'}");
        redis.set("feature:user:{u}", dataProcessorSnapshot.formatted(NOW - 200_000));
        redis.zadd("event:{u}:home:click", NOW - 200_000, "i");

        assertThat(sandbox.run("backfill").succeeded().out())
                .contains("Wrote 3 snapshots and 0 event sets", "--other-job-stopped");
        sandbox.clock += 3600;
        assertThat(sandbox.run("backfill").succeeded().out()).startsWith("Nothing to write");
        sandbox.run("rebuild").succeeded();
        sandbox.run("verify --repair").foundFaults();
        redis.set("feature:user:{not in history}", dataProcessorSnapshot.formatted(sandbox.clock - 599));
        sandbox.run("rebuild --other-job-stopped").failed(1, "in the last 10 minutes");
        assertThat(server.sortedSet("event:{u}:home:click")).hasSize(1);

        sandbox.clock += 1;
        sandbox.run("rebuild --other-job-stopped").succeeded();
        assertThat(server.sortedSet("event:{u}:home:click")).hasSize(2);

        redis.zrem("event:{u}:home:click", "i");
        sandbox.run("verify --repair").succeeded();
    }

    @Test
    void anEntityKindAndAFileOfIdsLimitTheBackfill() throws IOException {
        addEvents(
                "a",
                TestMessages.event("e1", "a, b", "x", "click", NOW),
                TestMessages.event("e2", "x", "y", "click", NOW));
        Path ids = Files.writeString(sandbox.folder.resolve("ids"), "\uFEFFuser_id\r\n\"a, b\"\r\n\r\n y \r\n");

        assertThat(sandbox.run("backfill --entity user --ids", ids).succeeded().out())
                .contains("No event names 2 ids (\"user_id\", \"y\")");
        assertThat(server.keys("[fe]*")).containsExactly("event:{a, b}:home:click", "feature:user:{a, b}");

        sandbox.run("backfill --entity item").succeeded();
        assertThat(server.keys("[fe]*")).hasSize(4).contains("feature:item:{x}", "feature:item:{y}");
    }

    @Test
    void writesStayWithinTheRateLimit() throws IOException {
        addEvents(
                "a",
                IntStream.range(0, 300)
                        .mapToObj(n -> TestMessages.event("e" + n, "u", "i" + n, "click", NOW))
                        .toArray(String[]::new));
        redis.configSet("slowlog-log-slower-than", "0");
        redis.configSet("slowlog-max-len", "10000");
        redis.slowlogReset();

        sandbox.run("backfill --entity item --rate 100").succeeded();

        Map<Long, Long> writesInEachSecond = redis.slowlogGet(10_000).stream()
                .filter(entry -> entry.getArgs().get(0).startsWith("EVAL")
                        && entry.getArgs().get(3).startsWith("feature:item"))
                .collect(Collectors.groupingBy(Slowlog::getTimeStamp, Collectors.counting()));
        redis.configSet("slowlog-log-slower-than", "10000");
        assertThat(writesInEachSecond.values().stream()
                        .mapToLong(writes -> writes)
                        .sum())
                .isEqualTo(300);
        // Each task writes a batch every 50 ms, and a batch may be counted in the neighbouring second.
        assertThat(writesInEachSecond.values())
                .allMatch(writes -> writes <= 105 + Runtime.getRuntime().availableProcessors());
    }
}
