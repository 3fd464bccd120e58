package dev.openrec.core.feature;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.core.Digests;
import dev.openrec.core.feature.Formula.Aggregate;
import dev.openrec.core.feature.Formula.Operator;
import dev.openrec.testkit.Json;
import dev.openrec.testkit.SharedData;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Holds the built-in definitions against OpenRec's catalog file, whose stamp they carry. */
class BuiltInFeaturesTest {
    private static final Catalog OURS = BuiltInFeatures.CATALOG;

    private byte[] file;
    private Map<String, JsonNode> online;

    @BeforeEach
    void readTheCatalog() throws IOException {
        file = Files.readAllBytes(SharedData.file("upstream/feature.catalog.json"));
        online = new HashMap<>();
        for (JsonNode feature : Json.parse(new String(file, UTF_8)).path("features")) {
            if (feature.path("group").asText().equals("behavior")
                    && feature.at("/materialization/online").asBoolean()) {
                online.put(
                        feature.path("entity").asText() + "."
                                + feature.path("name").asText(),
                        feature);
            }
        }
    }

    @Test
    void theStampIsThatOfTheFile() {
        assertThat(OURS.sha256())
                .isEqualTo(HexFormat.of().formatHex(Digests.sha256().digest(file)));
        assertThat(OURS.version())
                .isEqualTo(Json.parse(new String(file, UTF_8))
                        .path("catalog_version")
                        .asInt());
    }

    @Test
    void all140HaveTheFilesTypeOperatorFilterAndWindow() {
        assertThat(online).hasSize(140);
        for (EntityKind kind : EntityKind.values()) {
            for (Feature.Numeric feature : OURS.featuresOf(kind).numeric()) {
                JsonNode theirs = online.remove(kind + "." + feature.name());
                assertThat(theirs.path("value_type").asText()).isEqualTo("float64");
                assertDefinedAlike(feature, theirs.path("aggregation"));
            }
            for (Feature.Preferred feature : OURS.featuresOf(kind).preferred()) {
                JsonNode theirs = online.remove(kind + "." + feature.name());
                assertThat(theirs.path("value_type").asText()).isEqualTo("string");
                assertThat(feature.limit())
                        .isEqualTo(theirs.at("/aggregation/top_k").asInt());
            }
        }
        assertThat(online).isEmpty();
    }

    private static void assertDefinedAlike(Feature.Numeric feature, JsonNode theirs) {
        Duration window = theirs.has("window_seconds")
                ? Duration.ofSeconds(theirs.path("window_seconds").asLong())
                : null;
        String action = theirs.at("/filter/type").textValue();
        var ours = assertThat(feature.formula()).as(feature.name());
        switch (theirs.path("operator").asText()) {
            case "count" -> ours.isEqualTo(new Aggregate(Operator.COUNT, action, window));
            case "sum" -> ours.isEqualTo(new Aggregate(Operator.VALUE_SUM, action, window));
            case "mean" -> ours.isEqualTo(new Aggregate(Operator.VALUE_MEAN, action, window));
            case "min" -> ours.isEqualTo(Formula.Time.FIRST);
            case "max" -> ours.isEqualTo(Formula.Time.LAST);
            case "distinct_count" -> ours.isInstanceOf(Formula.Distinct.class);
            case "ratio" ->
                ours.isEqualTo(new Formula.Ratio(
                        new Aggregate(
                                Operator.COUNT, theirs.path("numerator_type").asText(), window),
                        new Aggregate(
                                Operator.COUNT, theirs.path("denominator_type").asText(), window)));
            default -> {
                // The file gives no formula for a derived feature, at most its window.
                if (feature.formula() instanceof Aggregate aggregate) {
                    assertThat(aggregate.window()).as(feature.name()).isEqualTo(window);
                }
            }
        }
    }
}
