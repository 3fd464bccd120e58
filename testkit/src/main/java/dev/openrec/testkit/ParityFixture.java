package dev.openrec.testkit;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** OpenRec's golden test fixture: event rows, and the feature values that they must give. */
public record ParityFixture(JsonNode fixture) {
    public static ParityFixture load() throws IOException {
        return new ParityFixture(
                TestJson.parse(Files.readString(SharedTestData.file("upstream/event-feature-parity.json"))));
    }

    public long asOfTime() {
        return fixture.path("as_of_time").asLong();
    }

    /**
     * Shifts the fixture so that its as-of time is {@code time}, for testing a stream. The row after the as-of time is
     * dropped, because a stream would count it.
     */
    public ParityFixture shiftedTo(long time) {
        long shift = time - asOfTime();
        ObjectNode shifted = fixture.deepCopy();
        ArrayNode events = shifted.put("as_of_time", time).putArray("events");
        for (JsonNode row : fixture.path("events")) {
            long rowTime = row.path("time").asLong(-1);
            if (rowTime <= asOfTime()) {
                events.add(rowTime < 0 ? row : row.<ObjectNode>deepCopy().put("time", Long.toString(rowTime + shift)));
            }
        }
        for (JsonNode expected : shifted.findParents("event_first_time")) {
            for (String name : List.of("event_first_time", "event_last_time")) {
                ((ObjectNode) expected).put(name, expected.path(name).asLong() + shift);
            }
        }
        return new ParityFixture(shifted);
    }

    /** Adjusts an item's expected recency for a snapshot that was taken at {@code time}. */
    public ParityFixture withItemAsOf(String id, long time) {
        ObjectNode copy = fixture.deepCopy();
        ObjectNode item = copy.withObject("/expected_items/" + id);
        item.put("event_recency_seconds", time - item.path("event_last_time").asLong());
        return new ParityFixture(copy);
    }

    public List<String> messages() {
        List<String> messages = new ArrayList<>();
        for (JsonNode row : fixture.path("events")) {
            ObjectNode data = TestJson.object();
            row.properties().forEach(field -> data.set(field.getKey().replace("_id", "Id"), field.getValue()));
            data.remove(List.of("operation", "occurred_at"));
            messages.add(TestMessages.envelope(
                    "event",
                    row.path("operation").asText("INSERT"),
                    row.path("occurred_at").asLong(),
                    data.toString()));
        }
        return messages;
    }

    /** Asserts that the snapshots have exactly the expected values, with no tolerance. */
    public void assertMatchedBy(Map<String, JsonNode> snapshots) {
        JsonNode user = requireNonNull(snapshots.get("user:u1"));
        assertThat(doubles(user.path("features"))).hasSize(58).isEqualTo(doubles(fixture.path("expected_user")));
        assertThat(user.path("stringFeatures")).isEqualTo(fixture.path("expected_user_strings"));
        for (String id : List.of("i1", "i2")) {
            assertThat(doubles(requireNonNull(snapshots.get("item:" + id)).path("features")))
                    .hasSize(40)
                    .isEqualTo(doubles(fixture.path("expected_items").path(id)));
        }
    }

    private static Map<String, Double> doubles(JsonNode features) {
        return features.properties().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, field -> field.getValue().asDouble()));
    }
}
