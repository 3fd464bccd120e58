package dev.openrec.integration.rebuild;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.integration.support.RedisTestBase;
import dev.openrec.testkit.SharedTestData;
import dev.openrec.testkit.TestMessages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;

class IncrementalIT extends RedisTestBase {
    @Test
    void anIncrementalRebuildEqualsAFullOne() throws Exception {
        sandbox.addRandomHistory(1, DAY + "a");
        sandbox.addRandomHistory(2, DAY + "b");
        assertThat(rebuild("").at("/read/generation").isNull()).isTrue();

        // Late files arrive for a day long past. The seeds share ids, so these files update and delete earlier records.
        sandbox.addRandomHistory(3, "dt=2020-01-01/late");
        assertIncrementalEqualsFull(3);

        // Compaction makes a merged file of which the generation has read only a part.
        sandbox.addRandomHistory(4, DAY + "aa");
        sandbox.run("history compact").succeeded();
        long unreadBytes = 0;
        for (String type : List.of("user", "item", "event")) {
            unreadBytes += Files.size(sandbox.data.resolve("hive/" + type + "/" + DAY + "aa"));
        }
        assertThat(assertIncrementalEqualsFull(3).at("/read/bytes").asLong()).isCloseTo(unreadBytes, within(3L));

        // Compaction merges again and deletes the old files, all after the generation.
        sandbox.addRandomHistory(5, DAY + "c");
        for (int day = 0; day < 2; day++) {
            sandbox.run("history compact").succeeded();
            sandbox.clock += 86_400;
        }
        assertThat(sandbox.files("hive/event/" + DAY)).hasSize(2);

        assertIncrementalEqualsFull(3);
    }

    @Test
    void aGenerationThatNoLongerMatchesHistoryIsNotUsed() throws IOException {
        addEvents("a", TestMessages.event("e1", "u", "i", "click", NOW));
        addEvents("b", TestMessages.event("e2", "u", "i", "click", NOW));
        sandbox.environment.remove("OPENREC_REDIS");
        sandbox.run("rebuild").succeeded();
        assertThat(rebuild("").at("/read/files").asInt(-1)).isZero();

        Files.delete(sandbox.data.resolve("hive/event/" + DAY + "b"));
        assertThat(sandbox.run("rebuild --accept-loss").succeeded().out()).contains("has changed or gone", "1 event,");

        addEvents(
                "a",
                TestMessages.event("e1", "u", "i", "click", NOW),
                TestMessages.event("e3", "u", "i", "click", NOW));
        assertThat(sandbox.run("rebuild").succeeded().out()).contains("has changed or gone", "2 events,");

        for (Path part : sandbox.files("feature-tables")) {
            Files.write(part, new byte[100]);
        }
        assertThat(sandbox.run("rebuild").succeeded().out()).contains("is damaged", "2 events,");

        assertThat(sandbox.run(
                                "rebuild --dry-run --from-history",
                                SharedTestData.projectRoot().resolve("examples/history"))
                        .succeeded()
                        .out())
                .contains("was made from " + sandbox.data.resolve("hive"));
    }

    /** Leaves the incremental generation current, so that any errors accumulate over the test. */
    private JsonNode assertIncrementalEqualsFull(int filesRead) throws IOException {
        JsonNode incremental = rebuild("");
        assertThat(incremental.at("/read/generation").isTextual()).isTrue();
        assertThat(incremental.at("/read/files").asInt()).isEqualTo(filesRead);
        sandbox.assertIsServedBy(server, 3);
        Map<String, JsonNode> snapshots = sandbox.run("export").snapshots();

        JsonNode full = rebuild(" --full");

        assertThat(full.at("/read/generation").isNull()).isTrue();
        assertThat(sandbox.run("export").snapshots()).isEqualTo(snapshots);
        assertThat(incremental.path("counts")).isEqualTo(full.path("counts"));
        FileUtils.deleteDirectory(sandbox.data
                .resolve("features/" + full.path("generation").asText())
                .toFile());
        return incremental;
    }

    private JsonNode rebuild(String options) {
        return sandbox.run("rebuild --json" + options).json();
    }
}
