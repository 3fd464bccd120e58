package dev.openrec.rebuild.resolve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.OpenrecException;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.JobWorkspace.WhenBusy;
import dev.openrec.history.folder.StagedDataset;
import dev.openrec.history.generation.RebuildGenerationCounts;
import dev.openrec.history.generation.RebuildGenerationManifest;
import dev.openrec.history.log.HistoryInputProvenance;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.history.log.HistoryLossPolicy;
import dev.openrec.history.tables.GenerationTables;
import dev.openrec.history.tables.LedgerCounts;
import dev.openrec.history.tables.SourceFileTable;
import dev.openrec.rebuild.spark.SparkSettings;
import dev.openrec.testkit.TestMessages;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HistoryScanPlanTest {
    @TempDir
    File root;

    private DataFolder data;

    @BeforeEach
    void writeHistory() throws IOException {
        data = new DataFolder(FileLocation.of(root));
        addHistoryFile("part-0.jsonl");
    }

    @Test
    void withoutAGenerationAllOfHistoryIsRead() {
        HistoryScanPlan plan = plan(false);

        assertThat(plan.fullScanReason()).isEqualTo("there is no generation yet");
        assertThat(plan.files()).isEqualTo(1);
    }

    @Test
    void onlyTheFilesAfterTheGenerationAreRead() throws IOException {
        addGeneration(GenerationTables.RULES);
        addHistoryFile("part-1.jsonl");

        assertThat(plan(false).slices())
                .extracting(slice -> slice.file().path())
                .containsExactly("event/dt=1970-01-01/part-1.jsonl");
    }

    @Test
    void aFullScanIgnoresTheGeneration() throws IOException {
        addGeneration(GenerationTables.RULES);

        assertThat(plan(true).base()).isNull();
    }

    @Test
    void aGenerationOfOtherRulesIsNoBase() throws IOException {
        addGeneration(GenerationTables.RULES - 1);

        assertThat(plan(false).fullScanReason()).endsWith("was made by another version of openrec");
    }

    @Test
    void aLostFileFailsThePlan() throws IOException {
        addHistoryFile("part-1.jsonl");
        addGeneration(GenerationTables.RULES);
        data.history().resolve("event/dt=1970-01-01/part-1.jsonl").deleteRecursively();

        assertThatThrownBy(() -> plan(false))
                .isInstanceOfSatisfying(
                        OpenrecException.class,
                        e -> assertThat(e.getMessage() + e.details()).contains("part-1.jsonl"));
    }

    private HistoryScanPlan plan(boolean full) {
        SparkSettings spark = new SparkSettings("local", Map.of());
        return HistoryScanPlan.of(
                new BatchJobConfig(data, data.history(), full, WhenBusy.FAIL, HistoryLossPolicy.FAIL, false, spark));
    }

    private void addHistoryFile(String name) throws IOException {
        String line = TestMessages.event(name, "u1", "i1", "click", 1) + "\n";
        data.history().resolve("event/dt=1970-01-01/" + name).write(line.getBytes(UTF_8));
    }

    private void addGeneration(int rules) throws IOException {
        String id = "000001-20260101T000000Z";
        RebuildGenerationManifest manifest = new RebuildGenerationManifest(
                RebuildGenerationManifest.FORMAT,
                id,
                0,
                1,
                "sha",
                null,
                Map.of(),
                new RebuildGenerationCounts(1, Map.of(), 0, 0, 0, 0, 1, 0, 0, 0, null, Map.of()),
                0,
                new GenerationTables(
                        rules,
                        "",
                        "",
                        0,
                        LedgerCounts.NONE,
                        SourceFileTable.EMPTY,
                        GenerationTables.empty(4).buckets()),
                List.of(),
                data.history().toString(),
                HistoryListing.list(data.history()).files(),
                0,
                new HistoryInputProvenance(List.of(), List.of(), 1));
        new StagedDataset(data.generations().resolve(id)).writeManifest("manifest.json", manifest);
    }
}
