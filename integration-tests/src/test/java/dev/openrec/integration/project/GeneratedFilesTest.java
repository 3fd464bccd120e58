package dev.openrec.integration.project;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.integration.support.Sandbox;
import dev.openrec.testkit.SampleHistoryGenerator;
import dev.openrec.testkit.SharedTestData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Checks the repository's generated files. {@code -Dregenerate} rewrites them instead of comparing. */
class GeneratedFilesTest {
    @Test
    void completionsAreCurrent(@TempDir Path folder) throws IOException {
        Sandbox sandbox = new Sandbox(folder);

        assertCurrent(
                "completions/openrec.bash",
                sandbox.run("completions bash").succeeded().out());
        assertCurrent(
                "completions/_openrec",
                sandbox.run("completions zsh").succeeded().out());
    }

    @Test
    void theFeatureReferenceIsCurrent(@TempDir Path folder) throws IOException {
        Map<List<String>, List<String>> entitiesByRow = new LinkedHashMap<>();
        for (JsonNode feature :
                new Sandbox(folder).run("catalog --list --json").json().path("features")) {
            List<String> row = Stream.of("name", "type", "window", "formula", "refreshed")
                    .map(key -> feature.path(key).asText())
                    .toList();
            entitiesByRow
                    .computeIfAbsent(row, first -> new ArrayList<>())
                    .add(feature.path("entity").asText());
        }
        StringBuilder page = new StringBuilder("""
        # Feature reference

        <!-- Made from the definitions by 'scripts/test -Dregenerate'. -->

        The built-in features. `openrec catalog --list` prints the same for the catalog in use, and [Features](features.md)
        explains the formulas. "Refreshed" matters only for [OpenRec](data-processor.md): its rank-engine recomputes these features at its own clock.

        | Name | Entities | Type | Window | Formula | Refreshed |
        |---|---|---|---|---|---|
        """);
        entitiesByRow.forEach((row, entities) -> page.append("| `%s` | %s | %s | %s | `%s` | %s |\n"
                .formatted(
                        row.get(0),
                        String.join(", ", entities),
                        row.get(1),
                        row.get(2),
                        row.get(3),
                        row.get(4).equals("true") ? "yes" : "")));
        assertCurrent("docs/feature-reference.md", page.toString());
    }

    @Test
    void theSampleHistoryIsCurrent() throws IOException {
        for (Map.Entry<String, String> file : SampleHistoryGenerator.files().entrySet()) {
            assertCurrent("examples/history/" + file.getKey(), file.getValue());
        }
    }

    private static void assertCurrent(String name, String generated) throws IOException {
        Path file = SharedTestData.projectRoot().resolve(name);
        if (Boolean.getBoolean("regenerate")) {
            Files.createDirectories(file.getParent());
            Files.writeString(file, generated);
        }
        assertThat(file)
                .as("%s is stale; run scripts/test -Dregenerate", name)
                .content(UTF_8)
                .isEqualTo(generated);
    }
}
