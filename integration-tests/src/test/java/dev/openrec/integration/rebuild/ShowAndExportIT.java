package dev.openrec.integration.rebuild;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.integration.support.Sandbox;
import dev.openrec.integration.support.SparkReader;
import dev.openrec.testkit.CustomFeatureFixtures;
import dev.openrec.testkit.TestJson;
import dev.openrec.testkit.TestMessages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShowAndExportIT {
    private static final long NOW = Sandbox.NOW;
    private static final String HOSTILE = "=cmd|\u001b[2J,\"x\"";

    private static Sandbox sandbox;

    @BeforeAll
    static void rebuild(@TempDir Path folder) throws IOException {
        sandbox = new Sandbox(folder);
        List<String> events = new ArrayList<>(List.of(
                TestMessages.event("old", "u1", "i1", "expose", NOW - 30 * 86_400),
                TestMessages.event("hostile", "=cmd|\\u001b[2J,\\'x\\'", "007", "buy", NOW - 50 * 86_400)));
        IntStream.range(0, 8).forEach(i -> events.add(TestMessages.event("e" + i, "u1", "i1", "click", NOW - i)));
        sandbox.addHistory("event/dt=1/part-0", events);
        sandbox.run("rebuild").succeeded();
    }

    @Test
    void showPrintsATableAndASparkline() {
        assertThat(sandbox.run("show user u1").succeeded().out())
                .startsWith("user u1, as of 2026-09-21T14:13:20Z")
                .contains("▁" + "·".repeat(28) + "█  9 events")
                .containsPattern("event_click_rate +0.8889\n")
                .containsPattern("event_last_time +1790000000 \\(2026-09-21T14:13:20Z\\)");
    }

    @Test
    void showEscapesControlCharactersInAnId() {
        assertThat(sandbox.run("show user", HOSTILE).succeeded().out())
                .contains("=cmd|\\u001b[2J")
                .doesNotContain("\u001b");
        assertThat(sandbox.run("show user --json", HOSTILE).json())
                .isEqualTo(sandbox.run("export").snapshots().get("user:" + HOSTILE));
    }

    @Test
    void aMissingSnapshotOrGenerationIsNamed() {
        sandbox.run("show item 7").failed(1, "no snapshot of item \"7\"");
        sandbox.run("show item 007 --generation ../x").failed(1, "It has: 000001-");
        sandbox.run("export --data", sandbox.folder.resolve("none")).failed(1, "no generation", "openrec rebuild");
    }

    @Test
    void csvHasARowForEachSnapshotAndKeepsTextAsText() throws IOException {
        Path file = sandbox.folder.resolve("out/features.csv");
        sandbox.run("export --format csv --dry-run --to", file).succeeded();
        assertThat(file).doesNotExist();

        sandbox.run("export --format csv --to", file).succeeded();

        try (CSVParser csv = CSVParser.parse(
                file, UTF_8, CSVFormat.RFC4180.builder().setHeader().get())) {
            assertThat(csv.stream()
                            .map(row -> List.of(
                                    row.get("entityId"),
                                    row.get("event_last_time"),
                                    row.get("event_unique_user_count"))))
                    .containsExactlyInAnyOrder(
                            List.of("u1", "1790000000", ""),
                            List.of("'" + HOSTILE, "1785680000", ""),
                            List.of("i1", "1790000000", "1"),
                            List.of("'007", "1785680000", "1"));
        }
        assertThat(file.getParent().toFile().list()).containsExactly("features.csv");
    }

    @Test
    void sparkReadsTheParquetExportAsTypedColumns() throws IOException {
        Path file = sandbox.folder.resolve("items.parquet");

        sandbox.run("export --format parquet --entity item --to", file).succeeded();

        try (SparkReader reader = new SparkReader(sandbox.folder)) {
            SparkSession spark = reader.spark;
            Dataset<Row> table = spark.read().parquet(file.toString());
            assertThat(table.columns()).hasSize(46);
            assertThat(table.select("entityId", "asOfTime", "event_count").collectAsList())
                    .containsExactlyInAnyOrder(RowFactory.create("i1", NOW, 9.0), RowFactory.create("007", NOW, 1.0));
        }
    }

    @Test
    void aLargeExportHasEverySnapshotOnceInTheSameOrderInEveryFormat(@TempDir Path folder) throws IOException {
        Sandbox large = new Sandbox(folder);
        large.addHistory(
                "event/dt=1/a",
                IntStream.range(0, 3000)
                        .mapToObj(i -> TestMessages.event("e" + i, "u" + i, "i" + i % 7, "click", NOW - i))
                        .toList());
        large.run("rebuild").succeeded();

        String lines = large.run("export").succeeded().out();
        List<String> ids = lines.lines()
                .map(line -> TestJson.parse(line).path("entityId").asText())
                .toList();

        assertThat(ids).hasSize(3007).doesNotHaveDuplicates();
        assertThat(ids.subList(3000, 3007)).allMatch(id -> id.startsWith("i"));
        assertThat(large.run("export").out()).isEqualTo(lines);
        assertThat(large.run("export --format csv --to -")
                        .out()
                        .lines()
                        .skip(1)
                        .map(row -> row.split(",", 3)[1])
                        .toList())
                .isEqualTo(ids);
    }

    @Test
    void aGenerationIsReadWithItsOwnCatalog(@TempDir Path folder) throws IOException {
        Sandbox changed = new Sandbox(folder);
        changed.addHistory("event/dt=1/a", List.of(TestMessages.event("e", "u", "i", "click", NOW)));
        changed.run("catalog --use", CustomFeatureFixtures.asVersion(19).writeIn(folder))
                .succeeded();
        changed.run("rebuild").succeeded();
        String exported = changed.run("export").succeeded().out();

        changed.run("catalog --use built-in").succeeded();
        assertThat(changed.run("export").succeeded().out()).isEqualTo(exported);

        Path catalog = changed.files("catalogs").get(0);
        Files.delete(catalog);
        changed.run("show user u").failed(1, "was made with the catalog", catalog.getFileName() + ", which is gone");
    }

    @Test
    void aDamagedGenerationFailsBeforeAnyOutputAndLeavesTheOldExport(@TempDir Path folder) throws IOException {
        Sandbox damaged = new Sandbox(folder);
        FileUtils.copyDirectory(sandbox.data.toFile(), damaged.data.toFile());
        List<Path> stateFiles = damaged.files("feature-tables").stream()
                .filter(file -> file.getFileName().toString().startsWith("state"))
                .toList();
        Files.delete(stateFiles.get(stateFiles.size() - 1));
        Path export = Files.writeString(folder.resolve("export.jsonl"), "yesterday's");

        assertThat(damaged.run("export")
                        .failed(1, "is damaged", "rebuild --full")
                        .out())
                .isEmpty();
        damaged.run("export --to", export).failed(1, "is damaged");
        assertThat(export).hasContent("yesterday's");
    }
}
