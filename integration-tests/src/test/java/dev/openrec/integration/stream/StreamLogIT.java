package dev.openrec.integration.stream;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.integration.support.CommandProcess;
import dev.openrec.integration.support.StreamTestBase;
import dev.openrec.testkit.TestJson;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks the log that a stream process writes when its standard error is not a terminal. */
class StreamLogIT extends StreamTestBase {
    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void everyLineHasATimeAndALevelAndNoneComesFromALibrary(String engine) throws Exception {
        fixture.send("event", "not\nJSON");

        String log = fixture.start("--engine", engine, "--until-caught-up")
                .finish()
                .succeeded()
                .err();

        assertThat(log.lines()).isNotEmpty().allMatch(line -> line.matches("\\d{4}-\\S+Z (INFO |WARN ) openrec: .*"));
    }

    @Test
    void withVerboseTheLibrariesAlsoLogJsonUntilTheStreamHasStopped() throws Exception {
        fixture.send("event", fixture.clicks(0, 1));
        CommandProcess stream = fixture.start(
                "--verbose", "--set", "log.format=json", "--set", "kafka.client.ssl.key.password=hunter2");
        stream.await(() -> fixture.clickCount() == 1);
        int linesBeforeStop = (int) stream.errSoFar().lines().count();

        stream.signal("TERM");

        String log = stream.finish().succeeded().err();
        List<JsonNode> lines = log.lines().map(TestJson::parse).toList();
        assertThat(lines).map(line -> line.path("logger").asText()).contains("openrec", "ConsumerCoordinator");
        assertThat(lines.subList(linesBeforeStop, lines.size()))
                .anyMatch(line -> line.path("message").asText().contains("unregistered"));
        assertThat(log).doesNotContain("hunter2");
    }
}
