package dev.openrec.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.ProgressListener;
import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.retention.ErasedUsers;
import dev.openrec.core.retention.Exclusions;
import dev.openrec.core.snapshot.SnapshotForDisplay;
import dev.openrec.history.daily.DailyFeatureTable;
import dev.openrec.history.daily.DailyFeaturesManifest;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.VersionedJsonDocuments;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.RejectedRecord;
import dev.openrec.history.folder.RemovalStore;
import dev.openrec.history.generation.IncrementalBaseGeneration;
import dev.openrec.history.generation.RebuildGeneration;
import dev.openrec.history.generation.RebuildGenerationManifest;
import dev.openrec.history.generation.RebuildGenerationStore;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.HistoryInputProvenance;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.history.log.HistorySliceReader;
import dev.openrec.history.log.ImportedFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Opens data folders as releases wrote them. A sample is never rewritten; a new format adds one. */
class StoredFormatsTest {
    private static final DataFolder FORMAT_1 = new DataFolder(FileLocation.parse("src/test/samples/format-1"));

    @Test
    void aGenerationOfFormat1Opens() throws IOException {
        RebuildGeneration generation = new RebuildGenerationStore(FORMAT_1).current();

        SnapshotForDisplay user = SnapshotForDisplay.parse(generation
                .snapshots()
                .find(new EntityRef(EntityKind.USER, "u1"))
                .orElseThrow());
        assertThat(user.features()).hasSize(58).containsEntry("event_price_mean", 14.75);
        assertThat(generation.manifest().counts().snapshots()).isEqualTo(Map.of("user", 2L, "item", 2L, "session", 1L));
        assertThat(generation.manifest().files())
                .extracting(HistoryFile::path)
                .isEqualTo(HistoryListing.list(FORMAT_1.history()).files().stream()
                        .map(HistoryFile::path)
                        .toList());
    }

    @Test
    void damageToAGenerationOfFormat1IsNamed(@TempDir Path folder) throws IOException {
        FileUtils.copyDirectory(FORMAT_1.root().file(), folder.toFile());
        RebuildGeneration generation =
                new RebuildGenerationStore(new DataFolder(FileLocation.of(folder.toFile()))).current();
        generation.snapshots().verify();
        String part = generation.manifest().parts().stream()
                .filter(name -> name.startsWith("snapshots"))
                .findFirst()
                .orElseThrow();
        Files.writeString(generation.folder().resolve(part).file().toPath(), "no longer Parquet");

        assertThatThrownBy(generation.snapshots()::verify).hasMessageContainingAll("is damaged; rebuild it", part);
    }

    @Test
    void aMergedFileAndTheGenerationThatKnewPartOfItOpen() throws IOException {
        DataFolder data = new DataFolder(FileLocation.parse("src/test/samples/merged-1"));

        IncrementalBaseGeneration base = IncrementalBaseGeneration.of(
                        new RebuildGenerationStore(data).current(), HistoryListing.list(data.history()))
                .orElseThrow();

        assertThat(base.manifest().hasCurrentRules()).isFalse();
        assertThat(base.newSlices()).hasSize(1);
        try (HistorySliceReader rest = new HistorySliceReader(base.newSlices().get(0))) {
            assertThat(new String(rest.nextLine().bytes(), UTF_8)).contains("late");
            assertThat(rest.nextLine()).isNull();
        }
    }

    @Test
    void importRecordsProvenanceAndDailyPartitionsOfFormat1Open() throws IOException {
        DataFolder data = new DataFolder(FileLocation.parse("src/test/samples/datasets-1"));
        HistoryInputProvenance inputs = new HistoryInputProvenance(
                List.of(new ImportedFile(
                        "log.csv", "4bfeb8c6898aacad6178b03849f8625b1e1f597435eccec6d32534e03b21d1e5")),
                List.of(),
                0);

        assertThat(HistoryInputProvenance.of(data, HistoryListing.list(data.history()), ProgressListener.SILENT))
                .isEqualTo(inputs);
        assertThat(new RebuildGenerationStore(data).current().manifest().inputs())
                .isEqualTo(inputs);

        assertThat(new DailyFeatureTable(data, EntityKind.USER)
                        .reasonToRewrite(
                                LocalDate.of(2019, 10, 14),
                                BuiltInFeatures.CATALOG,
                                new DailyFeaturesManifest.EventChecksum(1, -1420285717592134438L)))
                .isEmpty();
    }

    @Test
    void aManifestWithoutInputsSaysHowToGetThem() throws IOException {
        RebuildGenerationManifest manifest =
                new RebuildGenerationStore(FORMAT_1).current().manifest();

        assertThatThrownBy(manifest::inputs).hasMessageContainingAll(manifest.id(), "input files", "openrec rebuild");
    }

    @Test
    void aLaterFormatIsRefusedByName(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("manifest.json"), "{\"format\":3}");

        assertThatThrownBy(() -> new RebuildGeneration("id", FileLocation.of(folder.toFile())).manifest())
                .hasMessageContaining("format 3, which needs a newer openrec");
    }

    @Test
    void theRejectedRecordsOfFormat1Open() throws IOException {

        FileLocation rejected = FORMAT_1.rejected().resolve("import-0927750d98ee6ba11f234a9be1814cb3.jsonl");

        assertThat(VersionedJsonDocuments.read(rejected.readAll(), RejectedRecord.class, 1)
                        .line())
                .isPositive();
    }

    @Test
    void removalsOfFormat1Open() {
        Exclusions exclusions =
                new RemovalStore(new DataFolder(FileLocation.parse("src/test/samples/removals-1"))).exclusions();

        assertThat(exclusions.version()).isEqualTo(2);
        assertThat(exclusions.cutOff()).isEqualTo(1_755_388_800);
        assertThat(exclusions.erased().erasedAtMillis("ann")).isEqualTo(1_790_000_000_000L);
        assertThat(exclusions.erased().erasedAtMillis("bob")).isEqualTo(ErasedUsers.NOT_ERASED);
    }
}
