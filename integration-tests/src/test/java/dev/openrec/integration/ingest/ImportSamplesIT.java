package dev.openrec.integration.ingest;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.integration.support.Sandbox;
import dev.openrec.testkit.SharedTestData;
import dev.openrec.testkit.TestJson;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "events.parquet;;5;",
                "log.zip;" + COLUMNS + ";5;",
                "log.csv.zst;" + COLUMNS + ";5;",
                "log.csv.bz2;" + COLUMNS + ";5;",
                "hour-only-time.csv;--type click;4;2020-03-15T02:00:00Z",
                "fractional-epoch.csv;;4;",
                "microseconds.csv;;4;",
                "other-times.tsv;--date-order mdy;4;2012-04-03T18:00:09Z",
                "old-pubtime.psv;--entity item --columns id=1,title=2,pubTime=3;5;"
            })
    void anOrdinaryFileIsImportedWhole(String name, @Nullable String options, int records, @Nullable String firstTime) {
        JsonNode summary = sandbox.run(
                        "import --json --max-rejected 0 " + requireNonNullElse(options, ""), sample(name))
                .json();

        assertThat(summary.path("imported").asInt()).isEqualTo(records);
        assertThat(summary.path("firstTime").asText())
                .endsWith(requireNonNullElse(firstTime, "Z"))
                .doesNotContain(".");
    }

    @Test
    void foreignKeysAreListedAndCanBeMapped() throws IOException {
        sandbox.run("import", sample("foreign-keys.jsonl"))
                .failed(1, "reviewerID", "asin", "overall", "unixReviewTime");

        sandbox.run(
                        "import --columns user=reviewerID,item=asin,value=overall,time=unixReviewTime --type rate",
                        sample("foreign-keys.jsonl"))
                .succeeded();

        assertThat(sandbox.records("hive"))
                .hasSize(5)
                .filteredOn(message -> message.at("/data/userId").asText().equals("R1"))
                .map(message -> message.at("/data/value").asDouble())
                .containsExactly(5.0, 3.0);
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
