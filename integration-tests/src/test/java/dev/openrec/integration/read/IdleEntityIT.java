package dev.openrec.integration.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.integration.support.CommandProcess;
import dev.openrec.integration.support.StreamTestBase;
import dev.openrec.testkit.TestCatalogBuilder;
import dev.openrec.testkit.TestJson;
import dev.openrec.testkit.TestMessages;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs each engine and {@code serve} as processes, on the real clock, and watches an idle user's windows fall. */
class IdleEntityIT extends StreamTestBase {
    /** These are more changes than one snapshot lists, so the custom feature stays current only if the stream renews it. */
    private static final int EXPOSES = 14;

    private static final String REQUEST = TestJson.quoted(
            "{'features':['user:event_expose_count_5m','user:recent_items'],'entities':{'user':['u']}}");

    private final HttpClient http = HttpClient.newHttpClient();

    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void everyWindowFallsAtTheRightSecondWithoutAnEvent(String engine) throws Exception {
        Path folder = fixture.sandbox.folder;
        fixture.run(
                        "catalog --use",
                        TestCatalogBuilder.asVersion(19)
                                .add(
                                        "user.recent_exposes",
                                        "'aggregation':{'operator':'count','window_seconds':300,'filter':{'type':'expose'}}")
                                .writeIn(folder))
                .succeeded();
        fixture.run(
                        "catalog --use",
                        Files.writeString(
                                folder.resolve("features.yaml"),
                                "features: [{name: recent_items, entity: user, op: distinct_count, of: item, window: 5m}]"))
                .succeeded();
        CommandProcess stream = fixture.start("--engine", engine);
        CommandProcess serve = fixture.command("serve", "--port", "0", "--json");
        serve.await(() -> serve.outSoFar().endsWith("\n"));
        URI url = URI.create(TestJson.parse(serve.outSoFar()).get("url").asText() + "/get-online-features");
        fixture.send("event", TestMessages.event("first", "other", "i", "click", fixture.now));
        stream.await(() -> fixture.eventCount("user:{other}") == 1);

        long lastLeaves = Instant.now().getEpochSecond() + 3 + EXPOSES;
        fixture.send(
                "event",
                IntStream.range(0, EXPOSES)
                        .mapToObj(n -> TestMessages.event("e" + n, "u", "i" + n, "expose", lastLeaves - 301 - n))
                        .toArray(String[]::new));
        stream.await(() -> fixture.eventCount("user:{u}") == EXPOSES);

        Set<Long> currentCustomValues = new HashSet<>();
        for (long second = 0; second < lastLeaves; Thread.sleep(50)) {
            JsonNode results = TestJson.parse(http.send(
                                    HttpRequest.newBuilder(url)
                                            .POST(HttpRequest.BodyPublishers.ofString(REQUEST))
                                            .build(),
                                    HttpResponse.BodyHandlers.ofString())
                            .body())
                    .get("results");
            second = timeOf(results.get(1));
            assertThat(results.at("/1/statuses/0").asText()).isEqualTo("PRESENT");
            assertThat(second).isCloseTo(Instant.now().getEpochSecond(), within(5L));
            for (JsonNode result : List.of(results.get(1), results.get(2))) {
                assertThat(result.at("/values/0").asLong())
                        .isEqualTo(Math.max(0, Math.min(EXPOSES, lastLeaves - timeOf(result))));
            }
            if (results.at("/2/statuses/0").asText().equals("PRESENT")) {
                currentCustomValues.add(results.at("/2/values/0").asLong());
            }
        }

        assertThat(currentCustomValues).containsAnyOf(1L, 2L, 3L);
        stream.await(() -> TestJson.parse(fixture.redis.client().get("feature:user:{u}"))
                        .at("/features/recent_exposes")
                        .asInt()
                == 0);
        serve.signal("TERM");
        assertThat(serve.finish().succeeded().err()).contains("Stopping once the running requests have finished.");
    }

    private static long timeOf(JsonNode result) {
        return Instant.parse(result.at("/event_timestamps/0").asText()).getEpochSecond();
    }
}
