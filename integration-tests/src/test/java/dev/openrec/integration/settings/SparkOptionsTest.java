package dev.openrec.integration.settings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.integration.support.CommandResult;
import dev.openrec.integration.support.Sandbox;
import dev.openrec.testkit.FreePorts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SparkOptionsTest {
    private Sandbox sandbox;

    @BeforeEach
    void sandbox(@TempDir Path folder) throws IOException {
        sandbox = new Sandbox(folder);
        sandbox.addHistory("event/dt=1/part", List.of("{}"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "rebuild --conf hunter2",
                "backfill --conf spark.ssl.keyPassword hunter2",
                "verify --conf spark.ssl.keyPassword:hunter2",
                "rebuild --conf =hunter2",
                "rebuild --conf redis.url=hunter2"
            })
    void aMalformedSettingIsRefusedWithoutBeingShown(String words) {
        assertThat(sandbox.run(words).failed(2, "spark.KEY=VALUE").err()).doesNotContain("hunter2");
    }

    @Test
    void aMasterInConfCountsAsTheFlag() {
        CommandResult plan =
                sandbox.run("rebuild --dry-run --json --set spark.master=local[1] --conf spark.master=local[2]");

        assertThat(plan.json().path("master").asText()).isEqualTo("local[2]");
        sandbox.run("rebuild --master local[1] --conf spark.master=local[2]").failed(2, "disagree");
    }

    @Test
    void sparkIsNamedOnlyIfItWouldRun() {
        CommandResult small = sandbox.run("rebuild --dry-run").succeeded();
        assertThat(small.err()).doesNotContain("Spark");
        assertThat(small.out()).contains("without Spark");

        assertThat(sandbox.run("rebuild --dry-run --full").out()).contains("on Spark, with the master local[*]");
        assertThat(sandbox.run("rebuild --dry-run --master local[1]").err()).contains("; Spark on local[1]");
        assertThat(sandbox.run("rebuild --dry-run --conf spark.hadoop.a=b").out())
                .contains("without Spark");
    }

    @Test
    void aSettingThatComesTooLateForTheDriverCausesAWarning() {
        assertThat(sandbox.run("rebuild --dry-run --conf spark.driver.memory=4g")
                        .succeeded()
                        .err())
                .contains("spark.driver.memory has no effect", "JAVA_OPTS");
    }

    @Test
    void aMasterThatIsMisspeltOrAbsentIsNamedAsTheFault() throws IOException {
        String absent = "spark://127.0.0.1:" + FreePorts.free();

        sandbox.run("rebuild --master spark://127.0.0.1").failed(2, "spark://HOST:PORT");
        sandbox.run("rebuild --master", absent).failed(1, "Cannot reach the Spark master " + absent);
    }
}
