package dev.openrec.integration.custom;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.catalog.yaml.CustomFeatureYamlReader;
import dev.openrec.core.feature.CatalogStamp;
import dev.openrec.integration.support.CommandProcess;
import dev.openrec.integration.support.SparkReader;
import dev.openrec.integration.support.StreamTestBase;
import dev.openrec.testkit.CustomFeatureRecount;
import dev.openrec.testkit.SharedTestData;
import dev.openrec.testkit.TestJson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/** Runs {@code examples/features.yaml} from end to end, on a real shop's log with its real brands. */
class ExampleFeaturesIT extends StreamTestBase {
    private static final Path EXAMPLE = SharedTestData.projectRoot().resolve("examples/features.yaml");
    private static final String[] KINDS = {"user", "brand", "user_brand"};

    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void afterKillsRedisVerifiesAndATrainingSetMatchesTheRecount(String engine) throws Exception {
        Path shop = fixture.importShopLog();
        fixture.run("catalog --use", EXAMPLE).succeeded();
        JsonNode definitions = CustomFeatureYamlReader.read("example", Files.readAllBytes(EXAMPLE))
                .definitions()
                .json();
        Object[] options = {"--engine", engine, "--set", "stream.checkpoint.ms=1000"};
        CommandProcess stream = fixture.start(options);
        CommandProcess traffic = fixture.command("replay", shop, "--shift-to-now", "--rate", 900);
        for (int kill = 0; kill < 2; kill++) {
            long keys = fixture.redis.client().dbSize();
            stream.await(() -> fixture.redis.client().dbSize() >= Math.min(keys + 6000, 28_000)
                    && !fixture.history("event").isEmpty());
            stream.kill();
            stream = kill == 0 ? fixture.start(options) : stream;
        }
        traffic.finish().succeeded();
        fixture.catchUpOn(engine).succeeded();

        CustomFeatureRecount recount = CustomFeatureRecount.of(definitions, fixture.history("event"));
        recount.assertSnapshots(snapshotsIn(fixture.redis.client()), KINDS);
        JsonNode samsung = TestJson.parse(fixture.redis.client().get("openrec:feature:brand:{samsung}"));
        assertThat(samsung.at("/customFeatures/buys_30d").asInt()).isEqualTo(55);
        assertThat(samsung.get("features")).isEmpty();
        assertThat(samsung.get("catalogSha256").asText()).isEqualTo(CatalogStamp.BUILT_IN.sha256());
        fixture.assertServesItsHistory();
        fixture.assertVerifyIsClean();
        fixture.run("catalog --check").succeeded();
        assertTrainingSetMatches(recount);
    }

    /** Labels some of the log's own events, so that each label must not see its own event. */
    private void assertTrainingSetMatches(CustomFeatureRecount recount) throws IOException {
        List<String> labels = fixture.history("event").stream()
                .map(line -> TestJson.parse(line).get("data"))
                .filter(event -> event.get("type").asText().equals("buy")
                        && event.at("/extFields/brand").isTextual())
                .map(event -> Stream.of("/userId", "/itemId", "/extFields/brand", "/time")
                        .map(field -> event.at(field).asText())
                        .collect(Collectors.joining(",")))
                .sorted()
                .limit(40)
                .toList();
        Path file = Files.writeString(
                fixture.sandbox.folder.resolve("labels.csv"),
                "user,item,brand,time\n" + String.join("\n", labels) + "\n");
        Path output = fixture.sandbox.folder.resolve("training");
        fixture.run("training-set --labels", file, "--to", output).succeeded();

        try (SparkReader reader = new SparkReader(fixture.sandbox.folder)) {
            List<JsonNode> rows = SparkReader.jsonRows(reader.parquet(output));
            assertThat(rows)
                    .hasSize(40)
                    .anyMatch(row -> row.get("user_brand_clicks").asInt() > 0);
            for (JsonNode row : rows) {
                long time = row.get("time").asLong();
                String user = row.get("user").asText();
                String brand = row.get("brand").asText();
                CustomFeatureRecount known = recount.asKnownAt(time);
                Map.of("user", user, "brand", brand, "user_brand", user + ":" + brand)
                        .forEach((kind, id) -> known.assertColumns(row, kind + "_", kind, id, time));
            }
        }
    }

    static List<JsonNode> snapshotsIn(Jedis redis) {
        return redis.mget(redis.keys("*feature:*").toArray(String[]::new)).stream()
                .map(TestJson::parse)
                .toList();
    }
}
