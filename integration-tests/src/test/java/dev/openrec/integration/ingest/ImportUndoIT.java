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
                fixture.sandbox.folder.resolve("log.csv"),
                "user,item,type,time\nu,x,click,%1$s\nu,y,click,%1$s\nstranger,x,buy,%1$s\n"
                        .formatted(fixture.now - 100));
    }

    @Test
    void theNextRebuildRemovesAnUndoneImportFromRedisAndHBase() throws Exception {
        fixture.useHBase();

        fixture.sandbox.importing(String.join("\n", fixture.clicks(0, 3)), "").succeeded();
        fixture.run("import", log).succeeded();
        fixture.run("rebuild").succeeded();
        assertThat(fixture.clickCount()).isEqualTo(5);

        fixture.run("import --undo", log).succeeded();
        fixture.run("rebuild").succeeded();
        assertOnlyTheClicksAreServed();
        assertThat(fixture.rows("event")).isEqualTo(ServingRecount.rows("event", List.of(fixture.clicks(0, 3))));

        fixture.run("verify").succeeded();

        fixture.run("import", log).succeeded();
        fixture.run("rebuild").succeeded();
        assertThat(fixture.clickCount()).isEqualTo(5);
        fixture.assertServesItsHistory();
    }

    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void aRunningStreamFollowsAnUndoAndAReplacement(String engine) throws Exception {
        fixture.send("event", fixture.clicks(0, 3));
        CommandProcess stream = fixture.start("--engine", engine);
        stream.await(() -> fixture.clickCount() == 3);
        fixture.run("import", log).succeeded();
        stream.await(() -> fixture.clickCount() == 5);

        fixture.run("import --undo", log).succeeded();
        stream.await(() -> fixture.clickCount() == 3
                && fixture.eventCount("user:{stranger}") == 0
                && fixture.eventCount("item:{x}") == 0
                && fixture.redis.client().keys("*:default*").isEmpty());
        assertOnlyTheClicksAreServed();

        fixture.run("import", log).succeeded();
        stream.await(() -> fixture.clickCount() == 5);
        fixture.run("import --replace --scene web", log).succeeded();
        stream.await(() -> fixture.clickCount() == 5
                && fixture.redis.client().zcard("event:{u}:web:click") == 2
                && fixture.redis.client().keys("*:default*").isEmpty());
        stream.signal("TERM");
        stream.finish().succeeded();
    }

    private void assertOnlyTheClicksAreServed() {
        assertThat(fixture.clickCount()).isEqualTo(3);
        assertThat(fixture.eventCount("user:{stranger}")).isZero();
        assertThat(fixture.eventCount("item:{x}")).isZero();

        assertThat(RedisContents.by(fixture.redis).sets())
                .isEqualTo(ServingRecount.eventSets(List.of(fixture.clicks(0, 3))));
    }
}
