package dev.openrec.integration.custom;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.integration.support.CommandProcess;
import dev.openrec.integration.support.StreamTestBase;
import dev.openrec.testkit.CustomFeatureRecount;
import dev.openrec.testkit.EveryOperatorFixture;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CustomFeatureStreamIT extends StreamTestBase {
    private static final String[] KINDS = {"user", "brand", "brand_user"};

    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void aRunningStreamTakesUpEveryOperatorAndAStreamWithoutStateLoadsThemFromAGeneration(String engine)
            throws Exception {
        JsonNode definitions = EveryOperatorFixture.definitions(KINDS);
        List<String> lines = EveryOperatorFixture.messages(5, 400, fixture.now - 10);
        fixture.send("event", lines.subList(0, 200).toArray(String[]::new));
        CommandProcess stream = fixture.start("--engine", engine, "--set", "stream.checkpoint.ms=1000");
        stream.await(() -> fixture.redis.client().exists("feature:user:{u1}"));

        fixture.run(
                        "catalog --use",
                        Files.writeString(fixture.sandbox.folder.resolve("features.yaml"), definitions.toString()))
                .succeeded();
        fixture.send("event", lines.subList(200, 400).toArray(String[]::new));
        stream.await(() -> fixture.redis.client().exists("openrec:feature:brand:{a}") && fixture.isAllCommitted());
        stream.signal("TERM");
        stream.finish().succeeded();
        fixture.run("rebuild").succeeded();
        fixture.loseState();
        fixture.send("event", lines.subList(400, lines.size()).toArray(String[]::new));
        fixture.redis.client().flushAll();

        assertThat(fixture.catchUpOn(engine).succeeded().err()).contains("Loading generation");
        CustomFeatureRecount.of(definitions, lines)
                .assertSnapshots(ExampleFeaturesIT.snapshotsIn(fixture.redis.client()), KINDS);
        fixture.assertVerifyIsClean();
    }
}
