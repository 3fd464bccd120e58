package dev.openrec.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.EventsDigest;
import dev.openrec.core.message.CustomEventFields;
import dev.openrec.core.message.Event;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.testkit.SnapshotAssertions;
import dev.openrec.testkit.TestJson;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FeaturesTest {
    private static final long NOW = 1_790_000_000;

    private int nextId;

    @Test
    void tenExposesTieWithOneClickAndTheNameDecides() {
        List<String> events = new ArrayList<>(List.of(inCategory("click", "b")));
        for (int i = 0; i < 10; i++) {
            events.add(inCategory("expose", "a"));
            events.add(inCategory("expose", "c"));
        }

        assertThat(user(events).at("/stringFeatures/preferred_categories").asText())
                .isEqualTo("a,b,c");
    }

    @Test
    void sumsAreExact() {
        JsonNode user = user(Stream.of("1e18", "0.1", "0.2", "-1e18")
                .map(value -> event("'time':'100','value':'" + value + "'"))
                .toList());

        assertThat(user.at("/features/event_value_sum").asDouble()).isEqualTo(0.3);
        assertThat(user.at("/features/event_value_mean").asDouble()).isEqualTo(0.075);
    }

    @Test
    void largeCloseTogetherPricesKeepTheirDeviation() {
        JsonNode user = user(List.of(priced("click", "100000000000000001"), priced("click", "100000000000000003")));

        assertThat(user.at("/features/event_price_std").asDouble()).isEqualTo(1);
    }

    @Test
    void aRatioThatOverflowsStaysANumber() {
        JsonNode user = user(List.of(priced("buy", "1e18"), priced("click", "1e-320")));

        assertThat(user.at("/features/event_buy_to_click_price_ratio").asDouble())
                .isEqualTo(Double.MAX_VALUE);
    }

    @Test
    void anEventAnHourAheadMovesTheTimeAndALaterOneWaits() {
        JsonNode user = user(List.of(event("'time':" + (NOW + 3600)), event("'time':" + (NOW + 3601))));

        assertThat(user.path("asOfTime").asLong()).isEqualTo(NOW + 3600);
        assertThat(user.at("/features/event_count").asDouble()).isEqualTo(1);
    }

    @Test
    void theDigestChangesWithEveryFieldOfAnEvent() {
        var one = BigDecimal.ONE;
        var ten = BigDecimal.TEN;
        List<Event> events = List.of(
                new Event("x", "i", "s", "c", "a", 1, one, one, "k", "l", List.of(), CustomEventFields.NONE),
                new Event("u", "x", "s", "c", "a", 1, one, one, "k", "l", List.of(), CustomEventFields.NONE),
                new Event("u", "i", "x", "c", "a", 1, one, one, "k", "l", List.of(), CustomEventFields.NONE),
                new Event("u", "i", "s", "x", "a", 1, one, one, "k", "l", List.of(), CustomEventFields.NONE),
                new Event("u", "i", "s", "c", "x", 1, one, one, "k", "l", List.of(), CustomEventFields.NONE),
                new Event("u", "i", "s", "c", "a", 2, one, one, "k", "l", List.of(), CustomEventFields.NONE),
                new Event("u", "i", "s", "c", "a", 1, ten, one, "k", "l", List.of(), CustomEventFields.NONE),
                new Event("u", "i", "s", "c", "a", 1, one, ten, "k", "l", List.of(), CustomEventFields.NONE),
                new Event("u", "i", "s", "c", "a", 1, one, one, "x", "l", List.of(), CustomEventFields.NONE),
                new Event("u", "i", "s", "c", "a", 1, one, one, "k", "x", List.of(), CustomEventFields.NONE),
                new Event("u", "i", "s", "c", "a", 1, one, one, "k", "l", List.of("x"), CustomEventFields.NONE),
                new Event("u", "i", "s", "c", "a", 1, one, one, "k", "l", List.of(), CustomEventFields.NONE));

        assertThat(events.stream().map(EventsDigest::of)).doesNotHaveDuplicates();
    }

    @Test
    void aSnapshotCarriesTheStampAndTakesItsRevisionFirst() {
        byte[] json = SimpleEngines.folded(List.of(event("'time':100")), new AsOfTime.Fixed(NOW))
                .get(1)
                .getBytes(UTF_8);

        assertThat(new String(Snapshot.withRevision(json, 42), UTF_8))
                .startsWith(TestJson.quoted(
                        "{'revision':42,'eventsDigest':'14b50d2a9a081c42','entityType':'user','entityId':'u','asOfTime':1790000000,"
                                + "'sourceWatermark':100,'catalogVersion':18,'catalogSha256':'7a29249c"))
                .endsWith(TestJson.quoted("'recentEventTimeCounts':{'100':1},'recentEventStats':{}}"));
    }

    private String inCategory(String type, String category) {
        return withContext(type, "'category':'" + category + "'");
    }

    private String priced(String type, String price) {
        return withContext(type, "'price':" + price);
    }

    private String withContext(String type, String context) {
        return event("'time':100,'type':'" + type + "','extFields':{'_openrecItemContext':{" + context + "}}");
    }

    private String event(String fields) {
        return TestJson.quoted("{'eventId':" + nextId++ + ",'userId':'u','itemId':'i'," + fields + "}");
    }

    private static JsonNode user(List<String> events) {
        return SnapshotAssertions.byEntity(SimpleEngines.folded(events, new AsOfTime.Now(NOW)))
                .get("user:u");
    }
}
