package dev.openrec.core.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.testkit.CustomFeatureFixtures;
import dev.openrec.testkit.FeatureRecount;
import dev.openrec.testkit.RandomMessages;
import dev.openrec.testkit.SnapshotAssertions;
import dev.openrec.testkit.TestCatalogBuilder;
import dev.openrec.testkit.TestMessages;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FeatureCalculatorTest {
    private static final long NOW = 1_790_000_000;

    private final FeatureCalculator calculator = FeatureCalculator.withBuiltInFeatures();

    @Test
    void shuffledAndRepeatedMessagesMatchTheRecountAtEarlierAndLaterTimes() {
        for (long seed = 0; seed < 40; seed++) {
            RandomMessages random = new RandomMessages(seed, NOW, "");
            List<String> messages = random.shuffledWithRepeats(random.events(20 + 3 * (int) seed));
            FeatureCalculator seeded = FeatureCalculator.withBuiltInFeatures();
            int applied = 0;
            for (int end : List.of(messages.size() / 2, messages.size())) {
                applyValid(seeded, messages.subList(applied, end));
                applied = end;
                FeatureRecount recount = new FeatureRecount(messages.subList(0, end));
                for (long time : random.momentsAround(messages, 3)) {
                    assertMatches(seeded, recount, time, "seed " + seed + " at " + time);
                }
            }
        }
    }

    @Test
    void aCatalogAddsItsOwnFeatures() throws IOException {
        FeatureCalculator custom = FeatureCalculator.withCatalog(
                new String(CustomFeatureFixtures.asVersion(19).bytes(), UTF_8));
        List<String> messages = new RandomMessages(1, NOW, "").events(200);

        applyValid(custom, messages);

        assertMatches(custom, FeatureRecount.withAddedFeatures(messages), NOW, "custom features");
    }

    @Test
    void aClickCountsFromItsSecondUntilItIsDeleted() {
        calculator.apply(TestMessages.event("e1", "u1", "i1", "click", NOW));

        assertThat(clicksAt(NOW)).isEqualTo(1);
        assertThat(clicksAt(NOW - 1)).isZero();
        assertThat(clicksAt(NOW + 1)).isEqualTo(1);

        calculator.apply(TestMessages.delete("event", NOW * 1000, "{'eventId':'e1'}"));

        assertThat(clicksAt(NOW + 1)).isZero();
    }

    @Test
    void aProfileAffectsNoFeature() {
        calculator.apply(TestMessages.insert("user", 1, "{'id':'u1'}"));

        FeatureSnapshot user = calculator.userSnapshot("u1", Instant.ofEpochSecond(NOW));
        assertThat(user.features().values()).hasSize(58).containsOnly(0.0);
        assertThat(user.stringFeatures()).containsEntry("preferred_categories", "");
    }

    @Test
    void invalidInputIsRefusedWithItsReason() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> calculator.apply("{\"userId\":\"u1\",\"time\":1}"))
                .withMessage("Invalid message (missing-field): itemId is missing or blank");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> FeatureCalculator.withCatalog("[]"))
                .withMessageContaining("not a JSON object");
        assertThatIllegalArgumentException().isThrownBy(() -> clicksAt(-1)).withMessageContaining("1969");
    }

    @Test
    void aCatalogThatCannotBeComputedIsRefusedWithTheFeatureAndRemedy() throws IOException {
        byte[] catalog = TestCatalogBuilder.asVersion(19)
                .add("user.x", "'aggregation':{'operator':'median'}")
                .bytes();

        assertThatIllegalArgumentException()
                .isThrownBy(() -> FeatureCalculator.withCatalog(new String(catalog, UTF_8)))
                .withMessageContaining("user.x: aggregation.operator is \"median\". Use count");
    }

    private double clicksAt(long second) {
        return calculator
                .userSnapshot("u1", Instant.ofEpochSecond(second))
                .features()
                .get("event_click_count");
    }

    private static void applyValid(FeatureCalculator calculator, List<String> messages) {
        for (String message : messages) {
            try {
                calculator.apply(message);
            } catch (IllegalArgumentException invalid) {
                // The recount skips invalid messages too.
            }
        }
    }

    private static void assertMatches(FeatureCalculator calculator, FeatureRecount recount, long time, String context) {
        Map<String, JsonNode> expected = recount.asOf(time);
        List<String> actual = expected.keySet().stream()
                .map(key ->
                        snapshot(calculator, key, Instant.ofEpochSecond(time)).json())
                .toList();
        SnapshotAssertions.assertSame(SnapshotAssertions.byEntity(actual), expected, context);
    }

    private static FeatureSnapshot snapshot(FeatureCalculator calculator, String key, Instant asOf) {
        String[] kindAndId = key.split(":", 2);
        return switch (kindAndId[0]) {
            case "user" -> calculator.userSnapshot(kindAndId[1], asOf);
            case "item" -> calculator.itemSnapshot(kindAndId[1], asOf);
            default -> calculator.sessionSnapshot(kindAndId[1], asOf);
        };
    }
}
