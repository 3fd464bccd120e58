package dev.openrec.integration.rebuild;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.integration.support.CommandProcess;
import dev.openrec.integration.support.StreamTestBase;
import dev.openrec.testkit.RandomMessages;
import dev.openrec.testkit.TestMessages;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Runs the batch commands with their data folder on HDFS, and with HBase. */
class RebuildRemoteIT extends StreamTestBase {
    private static final String WITHOUT_ID = "{'userId':'u','itemId':'i','type':'buy','time':'%s'}";

    @Test
    void importRebuildShowAndStreamShareAFolderOnHdfs() throws Exception {
        fixture.useHdfs();
        fixture.useHBase();
        RandomMessages random = new RandomMessages(1, fixture.now - 60, "");
        for (String type : List.of("user", "item")) {
            fixture.sandbox
                    .importing(String.join("\n", random.profiles(type, 40)), "--entity " + type)
                    .succeeded();
        }
        fixture.sandbox
                .importing(String.join("\n", random.events(200)), "--max-rejected 100%")
                .succeeded();
        fixture.sandbox
                .importing(
                        TestMessages.insert("event", 1, WITHOUT_ID.formatted("100")) + "\n" + fixture.clicks(0, 1)[0],
                        "")
                .succeeded();

        assertThat(fixture.run("rebuild").succeeded().out()).contains("rows put or removed");
        fixture.assertServesItsHistory();

        fixture.sandbox
                .importing(
                        TestMessages.insert("event", 2, WITHOUT_ID.formatted("1e2")) + "\n"
                                + TestMessages.delete("event", fixture.now * 1000, "{'eventId':'e0'}"),
                        "")
                .succeeded();
        String generation = fixture.run("rebuild --json --set generations.keep=1")
                .json()
                .path("generation")
                .asText();
        fixture.assertServesItsHistory();
        assertThat(fixture.rows("event")).containsKey("1e2#u#i##buy#").doesNotContainKeys("100#u#i##buy#", "e0");
        assertThat(fixture.run("export")
                        .snapshots()
                        .get("user:u")
                        .at("/features/event_count")
                        .asInt())
                .isOne();

        fixture.redis.client().flushAll();
        assertThat(fixture.catchUp().succeeded().err())
                .contains("Loading generation " + generation)
                .doesNotContain("Folding in");
        fixture.assertServesItsHistory();
    }

    @Test
    void rebuildLeavesWhatARunningStreamHasNotYetPutInHistory() throws Exception {
        fixture.useHBase();
        fixture.send("event", fixture.clicks(0, 2));
        fixture.send("item", TestMessages.insert("item", 0, "{'id':'tied','scene':'old','modifyTime':'1'}"));
        CommandProcess stream = fixture.start("--set", "stream.checkpoint.ms=600000");
        stream.await(() -> fixture.clickCount() == 2);
        fixture.send("event", TestMessages.delete("event", fixture.now * 1000, "{'eventId':'e0'}"));
        fixture.send("item", TestMessages.insert("item", 0, "{'id':'tied','scene':'new','modifyTime':'2'}"));
        stream.await(() -> fixture.rows("event").keySet().equals(Set.of("e1"))
                && fixture.redis.client().exists("new:{new}"));

        assertThat(fixture.run("rebuild").succeeded().out()).contains("kept, as newer than this history");

        assertThat(fixture.clickCount()).isOne();
        assertThat(fixture.redis.sortedSet("event:{u}:home:click")).isEqualTo(Map.of("i", fixture.now - 1.0));
        assertThat(fixture.rows("event")).containsOnlyKeys("e1");
        assertThat(fixture.redis.client().get("item:{tied}")).contains("new");
        assertThat(fixture.redis.keys("new:*")).containsExactly("new:{new}");
        assertThat(fixture.redis.client().exists("openrec:batch")).isTrue();
    }
}
