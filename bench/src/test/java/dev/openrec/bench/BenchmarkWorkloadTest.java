package dev.openrec.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BenchmarkWorkloadTest {
    private static final int SIZE = 200_000;

    @Test
    void aVisitOfTheWideWorkloadHasOneUserAndUpToElevenEvents() throws IOException {
        BenchmarkWorkload workload = BenchmarkWorkload.upToNow(BenchmarkPopulation.WIDE, 12_000, 90);
        ObjectMapper json = new ObjectMapper();
        Map<String, List<String>> usersBySession = new HashMap<>();
        for (int number = 0; number < workload.size(); number++) {
            BenchmarkWorkload.GeneratedMessage sent = workload.message(number);
            if (sent.kind() == BenchmarkWorkload.Kind.INSERT) {
                String session =
                        json.readTree(sent.json()).at("/data/sessionId").asText();
                usersBySession
                        .computeIfAbsent(session, absent -> new ArrayList<>())
                        .add(sent.user());
            }
        }

        assertThat(usersBySession.values()).allMatch(users -> Set.copyOf(users).size() == 1);
        assertThat(usersBySession.values().stream().map(List::size)).containsOnly(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11);
    }

    @Test
    void itHasTheStatedSharesAndEveryRepeatAndDeleteIsOfAnEarlierEvent() throws IOException {
        BenchmarkWorkload workload =
                new BenchmarkWorkload(1, SIZE, Instant.EPOCH, Instant.EPOCH.plus(Duration.ofDays(90)), 0);
        ObjectMapper json = new ObjectMapper();
        Map<String, Double> shares = new HashMap<>();
        Set<JsonNode> inserted = new HashSet<>();
        long lastTime = 0;
        for (int number = 0; number < SIZE; number++) {
            BenchmarkWorkload.GeneratedMessage sent = workload.message(number);
            JsonNode event = json.readTree(sent.json()).path("data");
            boolean insert = sent.kind() == BenchmarkWorkload.Kind.INSERT;
            assertThat(inserted.add(event.path("eventId"))).isEqualTo(insert);
            if (insert) {
                assertThat(sent.time()).isGreaterThanOrEqualTo(lastTime);
                lastTime = sent.time();
            }
            Stream.of(sent.kind().name(), event.path("type").asText(), sent.user(), sent.item())
                    .forEach(name -> shares.merge(name, 1.0 / SIZE, Double::sum));
        }

        Map.of(
                        "REPEAT", 0.01, "DELETE", 0.005, "expose", 0.7, "click", 0.18, "stay", 0.07, "collect", 0.03,
                        "buy", 0.02, "u0", 1 / 129.4, "i0", 1 / 9.79)
                .forEach((name, share) -> assertThat(shares.get(name)).as(name).isCloseTo(share, withinPercentage(10)));
    }
}
