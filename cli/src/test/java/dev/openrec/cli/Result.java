package dev.openrec.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.testkit.Json;
import dev.openrec.testkit.Snapshots;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** How a command ended. */
record Result(int status, String out, String err) {
    Result succeeded() {
        assertThat(status).as(out + err).isZero();
        return this;
    }

    Result failed(int expectedStatus, String... causes) {
        assertThat(status).as(out + err).isEqualTo(expectedStatus);
        assertThat(err).contains(causes).doesNotContain("Exception");
        return this;
    }

    /** Of a check that found a fault. */
    Result foundFaults() {
        assertThat(status).as(out + err).isEqualTo(Openrec.CHECK_FAILED);
        return new Result(0, out, err);
    }

    /** Of {@code catalog --check --json}, which must have found drift: each as its kind and subject. */
    List<String> findings() {
        List<String> found = new ArrayList<>();
        foundFaults()
                .json()
                .path("findings")
                .forEach(finding -> found.add(finding.path("kind").asText() + " "
                        + finding.path("subject").asText()));
        return found;
    }

    JsonNode json() {
        return Json.parse(succeeded().out);
    }

    Map<String, JsonNode> snapshots() {
        return Snapshots.byEntity(succeeded().out.lines().toList());
    }
}
