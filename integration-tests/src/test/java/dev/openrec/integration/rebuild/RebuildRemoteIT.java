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

/** The batch commands with their data folder on HDFS, and with HBase. */
class RebuildRemoteIT extends StreamTestBase {
    private static final String WITHOUT_ID = "{'userId':'u','itemId':'i','type':'buy','time':'%s'}";

    @Test
    void importRebuildShowAndStreamShareAFolderOnHdfs() throws Exception {
        rig.useHdfs();
        rig.useHBase();
        RandomMessages random = new RandomMessages(1, rig.now - 60, "");
        for (String type : List.of("user", "item")) {
            rig.sandbox
                    .importing(String.join("\n", random.profiles(type, 40)), "--entity " + type)
                    .succeeded();
        }
        rig.sandbox
                .importing(String.join("\n", random.events(200)), "--max-rejected 100%")
                .succeeded();
        rig.sandbox
                .importing(
                        TestMessages.insert("event", 1, WITHOUT_ID.formatted("100")) + "\n" + rig.clicks(0, 1)[0], "")
                .succeeded();

        assertThat(rig.run("rebuild").succeeded().out()).contains("rows put or removed");
        rig.assertServesItsHistory();

        rig.sandbox
                .importing(
                        TestMessages.insert("event", 2, WITHOUT_ID.formatted("1e2")) + "\n"
                                + TestMessages.delete("event", rig.now * 1000, "{'eventId':'e0'}"),
                        "")
                .succeeded();
        String generation = rig.run("rebuild --json --set generations.keep=1")
                .json()
                .path("generation")
                .asText();
        rig.assertServesItsHistory();
        assertThat(rig.rows("event")).containsKey("1e2#u#i##buy#").doesNotContainKeys("100#u#i##buy#", "e0");
        assertThat(rig.run("export")
                        .snapshots()
                        .get("user:u")
                        .at("/features/event_count")
                        .asInt())
                .isOne();

        rig.redis.client().flushAll();
        assertThat(rig.catchUp().succeeded().err())
                .contains("Loading generation " + generation)
                .doesNotContain("Folding in");
        rig.assertServesItsHistory();
    }

    @Test
    void rebuildLeavesWhatARunningStreamHasNotYetPutInHistory() throws Exception {
        rig.useHBase();
        rig.send("event", rig.clicks(0, 2));
        rig.send("item", TestMessages.insert("item", 0, "{'id':'tied','scene':'old','modifyTime':'1'}"));
        CommandProcess stream = rig.start("--set", "stream.checkpoint.ms=600000");
        stream.await(() -> rig.clickCount() == 2);
        rig.send("event", TestMessages.delete("event", rig.now * 1000, "{'eventId':'e0'}"));
        rig.send("item", TestMessages.insert("item", 0, "{'id':'tied','scene':'new','modifyTime':'2'}"));
        stream.await(() -> rig.rows("event").keySet().equals(Set.of("e1"))
                && rig.redis.client().exists("new:{new}"));

        assertThat(rig.run("rebuild").succeeded().out()).contains("kept, as newer than this history");

        assertThat(rig.clickCount()).isOne();
        assertThat(rig.redis.sortedSet("event:{u}:home:click")).isEqualTo(Map.of("i", rig.now - 1.0));
        assertThat(rig.rows("event")).containsOnlyKeys("e1");
        assertThat(rig.redis.client().get("item:{tied}")).contains("new");
        assertThat(rig.redis.keys("new:*")).containsExactly("new:{new}");
        assertThat(rig.redis.client().exists("openrec:batch")).isTrue();
    }
}
