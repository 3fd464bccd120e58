package dev.openrec.integration.recall;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.integration.support.CommandProcess;
import dev.openrec.integration.support.StreamTestBase;
import dev.openrec.testkit.HBaseServer;
import dev.openrec.testkit.RandomShoppingMessages;
import dev.openrec.testkit.RecallRecount;
import dev.openrec.testkit.TestJson;
import dev.openrec.testkit.TestMessages;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Users' lists, from a real broker to a real Redis and HBase. {@code bench/run recall} times them. */
class RecallStreamIT extends StreamTestBase {
    private static final String ANN = "openrec:recs:{ann}:home";

    private String table;

    @BeforeEach
    void turnRecallOn() throws Exception {
        table = rig.useHBase() + "recs";
        rig.sandbox.environment.putAll(Map.of("OPENREC_RECALL_ENABLED", "true", "OPENREC_RECALL_LIST_SIZE", "4"));
    }

    @Test
    void aListFollowsClicksDislikesDeletionsAndBuildsWithoutACheckpointOrARestart() throws Exception {
        rig.sandbox.environment.put("OPENREC_STREAM_CHECKPOINT_MS", "3600000");
        learn("first", "a tent", "a stove", "a lamp", "b tent", "b stove", "c boots", "c socks");
        CommandProcess stream = rig.start();
        rig.send("event", TestMessages.event("1", "ann", "tent", "click", rig.now - 200));
        stream.await(() -> rig.redis.client().exists(ANN));
        assertThat(stream.errSoFar()).contains("no recall build");
        assertThat(items()).isEmpty();

        rig.run("recall build").succeeded();
        stream.await(() -> !items().isEmpty());
        assertThat(items()).containsExactly("stove", "lamp", "tent", "boots");

        rig.send("event", TestMessages.event("2", "ann", "boots", "click", rig.now));
        stream.await(() -> items().get(0).equals("socks"));
        assertThat(rig.run("recall show ann").succeeded().out())
                .contains("tent:click, boots:click", "click 2")
                .containsPattern(
                        "1  socks +0.250000  boots\n +2  stove .* tent\n +3  lamp .* tent\n +4  tent +\\(hot\\)");
        assertThat(rig.run("recall show ann --scene home --json").json())
                .isEqualTo(TestJson.parse(rig.redis.client().get(ANN)));
        rig.run("recall show ann --scene search").failed(1, "only in \"home\"");
        rig.run("recall show bob").failed(1, "no list for user \"bob\"", "recall.enabled");
        assertThat(rig.redis.client().ttl(ANN)).isBetween(1000L, 1800L);

        rig.send("event", TestMessages.event("3", "ann", "socks", "dislike", rig.now));
        stream.await(() -> !items().contains("socks"));
        rig.send("item", TestMessages.delete("item", 1, "{'id':'stove'}"));
        stream.await(() -> !items().contains("stove"));
        assertThat(items()).containsExactly("lamp", "tent", "boots");

        Files.createDirectories(rig.sandbox.data.resolve("recall/000002-20270101T000000Z"));
        stream.await(() -> stream.errSoFar().contains("The last build goes on serving"));
        learn("second", "d boots", "d laces");
        rig.run("recall build").succeeded();
        stream.await(() -> items().get(0).equals("laces"));

        Map<String, Map<String, Double>> sets = RecallBuildIT.rankings(rig.redis);
        String list = rig.redis.client().get(ANN);
        rig.redis.client().flushAll();
        stream.await(() -> list.equals(rig.redis.client().get(ANN))
                && RecallBuildIT.rankings(rig.redis).equals(sets));

        // The first two hex digits of the id's MD5.

        stream.await(() -> HBaseServer.shared()
                .cells(table)
                .equals(Map.of("7e:ann", Map.of("rec:items", rig.redis.client().get(ANN)))));
        assertThat(HBaseServer.shared().regions(table)).isEqualTo(8);

        for (String id : List.of("1", "2", "3")) {
            rig.send("event", TestMessages.delete("event", rig.now * 1000 + 1, "{'eventId':'" + id + "'}"));
        }
        stream.await(() -> rig.redis.keys("openrec:rec*{ann}*").isEmpty()
                && HBaseServer.shared().cells(table).isEmpty());
    }

    @Test
    void killsChangeNoFinalList() throws Exception {
        RandomShoppingMessages past = new RandomShoppingMessages(0, "");
        rig.sandbox.addHistory(
                "event/past",
                past.events(60, rig.now - 86_400, 60).stream()
                        .map(line -> line.replace("\"shop", "\"past"))
                        .toList());
        rig.sandbox.addHistory("item/past", past.items(8));
        rig.run("recall build").succeeded();
        RecallRecount.Built built = new RecallRecount.Built(
                RecallBuildIT.rankings(rig.redis), recount().labels());
        Random random = new Random(1);

        for (int kill = 1; kill <= 4; kill++) {
            CommandProcess stream = rig.start();
            RandomShoppingMessages traffic = new RandomShoppingMessages(kill, "");
            List<String> events = traffic.events(40, rig.now - 900 + 40L * kill, 35);
            rig.kafka.send(rig.prefix + "event", events.subList(0, 20));
            rig.send("event", TestMessages.event("sign" + kill, "sign" + kill, "p1", "click", rig.now));
            String sign = "openrec:recs:{sign" + kill + "}:home";
            stream.await(() -> rig.redis.client().exists(sign));
            rig.kafka.send(rig.prefix + "event", events.subList(20, 40));
            rig.kafka.send(rig.prefix + "item", traffic.items(3));
            Thread.sleep(random.nextInt(600));
            stream.kill();
        }
        rig.catchUp().succeeded();

        Map<String, String> afterKills = rig.redis.strings("openrec:recs:*");
        Map<String, Map<String, String>> rows = HBaseServer.shared().cells(table);
        Map<String, String> expected = recount().lists(built, rig.now, 600, 1800, 4);
        assertThat(expected.values()).filteredOn(list -> list.contains("<p")).hasSizeGreaterThanOrEqualTo(4);
        assertThat(afterKills.keySet()).isEqualTo(expected.keySet());
        assertThat(RecallRecount.byKey(afterKills.values())).isEqualTo(expected);
        assertThat(RecallRecount.byKey(
                        rows.values().stream().map(row -> row.get("rec:items")).toList()))
                .isEqualTo(expected);

        rig.redis.client().flushAll();
        rig.loseState();
        String undisturbed = rig.useHBase() + "recs";
        rig.catchUp().succeeded();
        assertThat(rig.redis.strings("openrec:recs:*")).isEqualTo(afterKills);
        assertThat(RecallBuildIT.rankings(rig.redis)).isEqualTo(built.sets());
        assertThat(HBaseServer.shared().cells(undisturbed)).isEqualTo(rows);
        rig.assertServesItsHistory();
    }

    private RecallRecount recount() {
        return new RecallRecount(rig.history("event"), rig.history("item"), rig.now);
    }

    /** Each is a user and an item, clicked a day ago. */
    private void learn(String file, String... clicks) throws IOException {
        rig.sandbox.addHistory(
                "event/" + file,
                Stream.of(clicks)
                        .map(click -> TestMessages.event(
                                click, click.substring(0, 1), click.substring(2), "click", rig.now - 86_400))
                        .toList());
    }

    private List<String> items() {
        return TestJson.parse(rig.redis.client().get(ANN)).findValuesAsText("item");
    }
}
