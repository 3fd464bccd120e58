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
            rig.sendRandom(seed);
            rig.catchUp().succeeded();
        }
        rig.run("rebuild").succeeded();

        compactInDays(2);
        CommandResult whileKept = rig.catchUp("--json");
        rig.sendRandom(3);
        rig.catchUp().succeeded();
        compactInDays(4);
        compactInDays(6);
        CommandResult afterDeletion = rig.catchUp("--json");

        for (CommandResult restart : List.of(whileKept, afterDeletion)) {
            assertThat(restart.json().path("historyLinesRead").asInt(-1)).isZero();
            assertThat(restart.err()).doesNotContain("lost", "Folding");
        }
        assertThat(rig.catchUp().succeeded().err()).doesNotContain("lost");

        // A file that the stream has not seen, merged with ones that it has.
        rig.sandbox.addHistory("item/dt=1970-01-01/late", List.of(RedisTestBase.item("late", 1, "late", 1)));
        compactInDays(8);
        compactInDays(10);
        assertThat(rig.catchUp().succeeded().err())
                .contains("Folding in 1 history file")
                .doesNotContain("lost");
        rig.assertServesItsHistory();

        rig.loseState();
        rig.redis.client().flushAll();
        assertThat(rig.catchUp().succeeded().err()).contains("Loading generation");
        rig.assertServesItsHistory();
    }

    @Test
    void aKilledCompactionLosesNothingAndARerunCompletesIt() throws Exception {
        int days = 400;
        for (int n = 0; n < 2 * days; n++) {
            rig.sandbox.addHistory(
                    "event/dt=" + LocalDate.ofEpochDay(n / 2) + "/part-" + n, List.of(rig.clicks(n, n + 1)));
        }
        CommandProcess compact = rig.command("history", "compact");
        compact.await(() -> rig.sandbox.files("hive/event/dt=1970-01-05").size() > 2);
        compact.kill();

        JsonNode between = rig.run("history inspect --json").json();
        assertThat(between.path("lines").asInt()).isEqualTo(2 * days);
        assertThat(between.path("files").asInt()).isBetween(days + 1, 2 * days - 1);

        compactInDays(0);
        compactInDays(2);
        assertThat(rig.sandbox.files("hive")).hasSize(2 * days);
        assertThat(rig.history("event")).containsExactlyInAnyOrder(rig.clicks(0, 2 * days));
    }

    @Test
    void historyOnHdfsIsCompactedRetractedAndVerified() throws Exception {
        rig.useHdfs();
        for (String user : List.of("u", "bot")) {
            rig.sandbox
                    .importing("user,item,time\n" + user + ",i,1571062800\n", "")
                    .succeeded();
        }
        rig.run("rebuild").succeeded();
        rig.sandbox.input = "bot".getBytes(UTF_8);
        rig.run("retract --yes --users -").succeeded();

        assertThat(compactInDays(0).path("merged").asInt()).isEqualTo(3);
        assertThat(compactInDays(2).path("deleted").asInt()).isEqualTo(3);

        assertThat(rig.run("verify --repair --json")
                        .json()
                        .at("/read/generation")
                        .isTextual())
                .isTrue();
        assertThat(rig.eventCount("item:{i}")).isOne();
    }

    private JsonNode compactInDays(int days) {
        rig.sandbox.clock = Instant.now().getEpochSecond() + days * 86_400L;
        return rig.sandbox.run("history compact --json").json();
    }
}
