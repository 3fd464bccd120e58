package dev.openrec.integration.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.integration.support.CommandProcess;
import dev.openrec.integration.support.CommandResult;
import dev.openrec.integration.support.RedisTestBase;
import dev.openrec.integration.support.StreamTestBase;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.Test;

class CompactionIT extends StreamTestBase {
    @Test
    void aStreamNeitherMissesNorRereadsWhatWasMerged() throws Exception {
        for (int seed = 1; seed <= 2; seed++) {
            fixture.sendRandom(seed);
            fixture.catchUp().succeeded();
        }
        fixture.run("rebuild").succeeded();

        compactAfterDays(2);
        CommandResult whileKept = fixture.catchUp("--json");
        fixture.sendRandom(3);
        fixture.catchUp().succeeded();
        compactAfterDays(4);
        compactAfterDays(6);
        CommandResult afterDeletion = fixture.catchUp("--json");

        for (CommandResult restart : List.of(whileKept, afterDeletion)) {
            assertThat(restart.json().path("historyLinesRead").asInt(-1)).isZero();
            assertThat(restart.err()).doesNotContain("lost", "Folding");
        }
        assertThat(fixture.catchUp().succeeded().err()).doesNotContain("lost");

        // Compaction merges a file that the stream has not read with files that it has read.
        fixture.sandbox.addHistory("item/dt=1970-01-01/late", List.of(RedisTestBase.item("late", 1, "late", 1)));
        compactAfterDays(8);
        compactAfterDays(10);
        assertThat(fixture.catchUp().succeeded().err())
                .contains("Folding in 1 history file")
                .doesNotContain("lost");
        fixture.assertServesItsHistory();

        fixture.loseState();
        fixture.redis.client().flushAll();
        assertThat(fixture.catchUp().succeeded().err()).contains("Loading generation");
        fixture.assertServesItsHistory();
    }

    @Test
    void aKilledCompactionLosesNothingAndARerunCompletesIt() throws Exception {
        int days = 400;
        for (int n = 0; n < 2 * days; n++) {
            fixture.sandbox.addHistory(
                    "event/dt=" + LocalDate.ofEpochDay(n / 2) + "/part-" + n, List.of(fixture.clicks(n, n + 1)));
        }
        CommandProcess compact = fixture.command("history", "compact");
        compact.await(() -> fixture.sandbox.files("hive/event/dt=1970-01-05").size() > 2);
        compact.kill();

        JsonNode afterKill = fixture.run("history inspect --json").json();
        assertThat(afterKill.path("lines").asInt()).isEqualTo(2 * days);
        assertThat(afterKill.path("files").asInt()).isBetween(days + 1, 2 * days - 1);

        compactAfterDays(0);
        compactAfterDays(2);
        assertThat(fixture.sandbox.files("hive")).hasSize(2 * days);
        assertThat(fixture.history("event")).containsExactlyInAnyOrder(fixture.clicks(0, 2 * days));
    }

    @Test
    void historyOnHdfsIsCompactedRetractedAndVerified() throws Exception {
        fixture.useHdfs();
        for (String user : List.of("u", "bot")) {
            fixture.sandbox
                    .importing("user,item,time\n" + user + ",i,1571062800\n", "")
                    .succeeded();
        }
        fixture.run("rebuild").succeeded();
        fixture.sandbox.input = "bot".getBytes(UTF_8);
        fixture.run("retract --yes --users -").succeeded();

        assertThat(compactAfterDays(0).path("merged").asInt()).isEqualTo(3);
        assertThat(compactAfterDays(2).path("deleted").asInt()).isEqualTo(3);

        assertThat(fixture.run("verify --repair --json")
                        .json()
                        .at("/read/generation")
                        .isTextual())
                .isTrue();
        assertThat(fixture.eventCount("item:{i}")).isOne();
    }

    private JsonNode compactAfterDays(int days) {
        fixture.sandbox.clock = Instant.now().getEpochSecond() + days * 86_400L;
        return fixture.sandbox.run("history compact --json").json();
    }
}
