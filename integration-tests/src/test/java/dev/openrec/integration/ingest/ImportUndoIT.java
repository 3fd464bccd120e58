package dev.openrec.integration.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.integration.support.CommandProcess;
import dev.openrec.integration.support.StreamTestBase;
import dev.openrec.testkit.RedisContents;
import dev.openrec.testkit.ServingRecount;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An undone import leaves the stores as if it had never happened. */
class ImportUndoIT extends StreamTestBase {
    private Path log;

    @BeforeEach
    void aLogOfAKnownAndAnUnknownUser() throws IOException {
        log = Files.writeString(
                rig.sandbox.folder.resolve("log.csv"),
                "user,item,type,time\nu,x,click,%1$s\nu,y,click,%1$s\nstranger,x,buy,%1$s\n".formatted(rig.now - 100));
    }

    @Test
    void theNextRebuildTakesItOutOfRedisAndHBase() throws Exception {
        rig.useHBase();

        rig.sandbox.importing(String.join("\n", rig.clicks(0, 3)), "").succeeded();
        rig.run("import", log).succeeded();
        rig.run("rebuild").succeeded();
        assertThat(rig.clickCount()).isEqualTo(5);

        rig.run("import --undo", log).succeeded();
        rig.run("rebuild").succeeded();
        assertOnlyTheClicksAreServed();
        assertThat(rig.rows("event")).isEqualTo(ServingRecount.rows("event", List.of(rig.clicks(0, 3))));

        rig.run("verify").succeeded();

        rig.run("import", log).succeeded();
        rig.run("rebuild").succeeded();
        assertThat(rig.clickCount()).isEqualTo(5);
        rig.assertServesItsHistory();
    }

    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void aRunningStreamFollowsAnUndoAndAReplacement(String engine) throws Exception {
        rig.send("event", rig.clicks(0, 3));
        CommandProcess stream = rig.start("--engine", engine);
        stream.await(() -> rig.clickCount() == 3);
        rig.run("import", log).succeeded();
        stream.await(() -> rig.clickCount() == 5);

        rig.run("import --undo", log).succeeded();
        stream.await(() -> rig.clickCount() == 3
                && rig.eventCount("user:{stranger}") == 0
                && rig.eventCount("item:{x}") == 0
                && rig.redis.client().keys("*:default*").isEmpty());
        assertOnlyTheClicksAreServed();

        rig.run("import", log).succeeded();
        stream.await(() -> rig.clickCount() == 5);
        rig.run("import --replace --scene web", log).succeeded();
        stream.await(() -> rig.clickCount() == 5
                && rig.redis.client().zcard("event:{u}:web:click") == 2
                && rig.redis.client().keys("*:default*").isEmpty());
        stream.signal("TERM");
        stream.finish().succeeded();
    }

    private void assertOnlyTheClicksAreServed() {
        assertThat(rig.clickCount()).isEqualTo(3);
        assertThat(rig.eventCount("user:{stranger}")).isZero();
        assertThat(rig.eventCount("item:{x}")).isZero();

        assertThat(RedisContents.by(rig.redis).sets()).isEqualTo(ServingRecount.eventSets(List.of(rig.clicks(0, 3))));
    }
}
