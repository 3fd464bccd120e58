package dev.openrec.integration.recall;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.integration.support.Sandbox;
import dev.openrec.testkit.SharedTestData;
import dev.openrec.testkit.TestMessages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecallEvaluateIT {
    private static final long NOW = Sandbox.NOW;

    private Sandbox sandbox;

    @BeforeEach
    void newFolder(@TempDir Path folder) {
        sandbox = new Sandbox(folder);
    }

    @Test
    void onMovieLensTheModelHasTwiceTheHitRateAndTenTimesTheCoverageOfPopularity() throws Exception {
        String ratings = "data/ml-latest-small/ratings.csv";
        sandbox.run(
                        "import --columns user=userId,item=movieId,value=rating,time=timestamp --type rate",
                        SharedTestData.file(ratings))
                .succeeded();
        sandbox.run(
                        "import --entity item --columns id=movieId,category=genres",
                        SharedTestData.file("data/ml-latest-small/movies.csv"))
                .succeeded();
        List<Long> times = SharedTestData.lines(ratings).stream()
                .skip(1)
                .map(line -> Long.valueOf(line.substring(line.lastIndexOf(',') + 1)))
                .sorted()
                .toList();

        JsonNode figures = sandbox.run("recall evaluate --json --split", times.get(times.size() * 8 / 10))
                .json();

        assertThat(figures.path("actions").asInt()).isEqualTo(20_168);
        assertThat(figures.at("/popular/hitRate").asDouble()).isPositive();
        assertThat(figures.at("/model/hitRate").asDouble())
                .isGreaterThanOrEqualTo(2 * figures.at("/popular/hitRate").asDouble());
        assertThat(figures.at("/model/coverage").asDouble())
                .isGreaterThanOrEqualTo(10 * figures.at("/popular/coverage").asDouble());
        assertThat(Files.readAllLines(SharedTestData.projectRoot().resolve("docs/recall-evaluate.md")))
                .anyMatch(line -> line.endsWith(asTableCells(figures.path("model"))))
                .anyMatch(line -> line.endsWith(asTableCells(figures.path("popular"))));
    }

    @Test
    void onlyWhatCameBeforeTheSplitIsLearntAndEachWindowGetsItsFigures() throws Exception {
        history(
                "a tent -90",
                "a stove -80",
                "b kite -70",
                "c kite -60",
                "d kite -50",
                // After the split, tent recommends stove only within the long window, and no item recommends ball.
                "e tent 0",
                "e new 400",
                "e stove 401",
                "f rope 500",
                "f ball 501",
                "g rope 502",
                "g ball 503",
                "h kite 900");
        String evaluate = "recall evaluate --k 1 --window 10m,5m --split " + NOW + " --until " + (NOW + 900);

        JsonNode figures = sandbox.run(evaluate + " --json").json();

        assertThat(figures.path("actions").asInt()).isEqualTo(7);
        assertThat(figures.path("users").asInt()).isEqualTo(3);
        assertThat(figures.path("model")).isEqualTo(figures.at("/windows/0/model"));
        assertThat(figures.path("windows").findValuesAsText("window")).containsExactly("10m", "5m");
        assertThat(asTableCells(figures.path("model"))).isEqualTo("| 0.1429 | 0.1429 | 0.6667 | 0.0000 |");
        assertThat(asTableCells(figures.at("/windows/1/model"))).isEqualTo("| 0.0000 | 0.0000 | 0.6667 | 0.0000 |");
        assertThat(asTableCells(figures.path("popular"))).isEqualTo("| 0.0000 | 0.0000 | 0.3333 | 0.0000 |");
        assertThat(sandbox.run(evaluate).succeeded().out())
                .containsPattern("Hit@1 .*\n  model 10m +0.1429.*\n  model 5m .*\n  popular ")
                .contains("no category");
        assertThat(sandbox.data.resolve("recall")).doesNotExist();
    }

    @Test
    void aSplitOutsideHistoryNamesItsDays() throws Exception {
        history("a tent -90", "a stove -80");

        sandbox.run("recall evaluate --split 2020-01-01").failed(1, "before 2020-01-01", "2026-09-21");
        sandbox.run("recall evaluate --split " + NOW).failed(1, "to score", "2026-09-21");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            recall evaluate --split 2020-01-02 --until 2020-01-01    | --until must be after
            recall evaluate --split 2020-01-01 --k 0                 | --k must be
            recall evaluate --split 2020-01-01 --window 5,10         | with its unit
            recall evaluate --split 2020-01-01 --window 0m           | from 1s
            recall build --set recall.weights=click                  | pairs such as
            recall build --set recall.weights=click=0,5              | not "5"
            recall build --set recall.weights=click=1000             | 0.1 to 100
            recall build --set recall.weights=Dislike=1              | cannot give a dislike
            recall build --set recall.neighbors=5                    | nearest is recall.neighbours
            recall show ann                                          | --redis
            stream --set recall.enabled=yes                          | true or false
            stream --set recall.enabled=true --engine flink --kafka 127.0.0.1:1 --redis redis://127.0.0.1:1 | Only the light engine
            """)
    void aMistakeIsNamedBeforeAnyWork(String command, String cause) {
        sandbox.run(command).failed(2, cause);
    }

    /** Adds clicks to history. Each click is a user, an item, and a number of seconds from now. */
    private void history(String... clicks) throws IOException {
        sandbox.addHistory(
                "event/clicks",
                Stream.of(clicks)
                        .map(click -> click.split(" ", -1))
                        .map(parts -> TestMessages.event(
                                String.join("", parts), parts[0], parts[1], "click", NOW + Long.parseLong(parts[2])))
                        .toList());
    }

    private static String asTableCells(JsonNode metrics) {
        return Stream.of("hitRate", "ndcg", "coverage", "diversity")
                .map(name -> String.format(
                        Locale.ROOT, "%.4f", metrics.required(name).asDouble()))
                .collect(Collectors.joining(" | ", "| ", " |"));
    }
}
