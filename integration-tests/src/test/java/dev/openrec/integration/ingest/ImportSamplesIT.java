package dev.openrec.integration.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.integration.support.Sandbox;
import dev.openrec.testkit.SharedTestData;
import dev.openrec.testkit.TestJson;
import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Imports the shared sample files, each of which is a kind of input that is easily misread. */
class ImportSamplesIT {
    private static final String COLUMNS = "--columns user=1,item=2,type=3,time=4";

    private Sandbox sandbox;

    @BeforeEach
    void sandbox(@TempDir Path folder) {
        sandbox = new Sandbox(folder);
        sandbox.clock = Instant.parse("2027-01-01T00:00:00Z").getEpochSecond();
    }

    @Test
    void ambiguousOrInvalidInputIsRefused() {
        sandbox.run("import --type buy", sample("parts-0.csv"), sample("parts-1.csv"))
                .failed(1, "--overlapping", "--parts");
        sandbox.run("import --type click", sample("null-word-ids.csv")).failed(1, "5 of 6 records are bad");
        sandbox.run("import", sample("compact-hour.csv")).failed(1, "could be a date or an epoch time");
        assertThat(sandbox.run("import --json", sample("stray-future.csv"))
                        .json()
                        .path("lastTime")
                        .asText())
                .isEqualTo("2026-12-30T00:00:00Z");
    }

    @Test
    void aLogCountsOnceWhetherOrNotItIsInAnArchive() {
        sandbox.run("import " + COLUMNS, sample("log.tar.gz")).succeeded();
        sandbox.run("import " + COLUMNS, sample("log.csv")).succeeded();
        sandbox.run("import --scene web " + COLUMNS, sample("log.csv")).failed(1, "--replace", "--add-anyway");

        assertThat(sandbox.history("event"))
                .map(line -> TestJson.parse(line).at("/data/userId").asText())
                .containsExactlyInAnyOrder("u1", "u1", "u2", "u2", "u3");
    }

    @Test
    void idsThatPandasWroteAsFloatsMatchTheirLabels() {
        sandbox.run("import", sample("float-ids.csv")).succeeded();

        assertThat(sandbox.run(
                                "training-set --to - --features user_event_count --labels",
                                sample("float-ids-labels.parquet"))
                        .succeeded()
                        .out()
                        .lines())
                .anyMatch(row -> row.matches("17,.*,2"))
                .anyMatch(row -> row.matches("18,.*,2"));
    }

    private static Path sample(String name) {
        return SharedTestData.file("files/" + name);
    }
}
