package dev.openrec.stores;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.Progress;
import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.recall.Bans;
import dev.openrec.core.recall.ListRules;
import dev.openrec.core.recall.Model;
import dev.openrec.core.recall.Recent;
import dev.openrec.core.recall.Recommendations;
import dev.openrec.core.recall.Recommender;
import dev.openrec.core.recall.UserAction;
import dev.openrec.core.snapshot.SnapshotView;
import dev.openrec.stores.daily.DailyTable;
import dev.openrec.stores.daily.PartitionNote;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.files.StoredJson;
import dev.openrec.stores.folder.DataFolder;
import dev.openrec.stores.folder.RejectedRecord;
import dev.openrec.stores.generation.Generation;
import dev.openrec.stores.generation.Generations;
import dev.openrec.stores.generation.Head;
import dev.openrec.stores.generation.Manifest;
import dev.openrec.stores.generation.MutationReader;
import dev.openrec.stores.history.History;
import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stores.history.ImportedFile;
import dev.openrec.stores.history.InputManifest;
import dev.openrec.stores.history.MessageReader;
import dev.openrec.stores.history.SliceReader;
import dev.openrec.stores.recall.Build;
import dev.openrec.stores.recall.Builds;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Opens data folders as releases wrote them. A sample is never rewritten; a new format adds one. */
class StoredFormatsTest {
    private static final DataFolder FORMAT_1 = new DataFolder(Location.parse("src/test/samples/format-1"));

    @Test
    void aGenerationOfFormat1Opens() throws IOException {
        Generation generation = new Generations(FORMAT_1).current();

        SnapshotView user = SnapshotView.parse(
                generation.find(new Entity(EntityKind.USER, "u1")).orElseThrow());
        assertThat(user.features()).hasSize(58).containsEntry("event_price_mean", 14.75);
        assertThat(generation.manifest().counts().snapshots()).isEqualTo(Map.of("user", 2L, "item", 2L, "session", 1L));
        assertThat(generation.manifest().files())
                .extracting(HistoryFile::path)
                .isEqualTo(History.list(FORMAT_1.history()).files().stream()
                        .map(HistoryFile::path)
                        .toList());
    }

    @Test
    void aMergedFileAndTheGenerationThatKnewPartOfItOpen() throws IOException {
        DataFolder data = new DataFolder(Location.parse("src/test/samples/merged-1"));

        Head head = Head.of(new Generations(data).current(), History.list(data.history()))
                .orElseThrow();

        assertThat(head.manifest().ledger()).isEqualTo(new Manifest.Ledger(1, 1, Map.of(), null));
        assertThat(head.lacking()).hasSize(1);
        try (SliceReader rest = new SliceReader(head.lacking().get(0))) {
            assertThat(new String(rest.next().bytes(), UTF_8)).contains("late");
            assertThat(rest.next()).isNull();
        }
    }

    @Test
    void receiptsInputManifestsAndDailyPartitionsOfFormat1Open() throws IOException {
        DataFolder data = new DataFolder(Location.parse("src/test/samples/datasets-1"));
        InputManifest inputs = new InputManifest(
                List.of(new ImportedFile(
                        "log.csv", "4bfeb8c6898aacad6178b03849f8625b1e1f597435eccec6d32534e03b21d1e5")),
                List.of(),
                0);

        assertThat(InputManifest.of(data, History.list(data.history()), Progress.SILENT))
                .isEqualTo(inputs);
        assertThat(new Generations(data).current().manifest().inputsOrNone()).isEqualTo(inputs);
        assertThat(new Generations(FORMAT_1).current().manifest().inputsOrNone().files())
                .isEmpty();
        assertThat(new DailyTable(data, EntityKind.USER)
                        .faultIn(
                                LocalDate.of(2019, 10, 14),
                                BuiltInFeatures.CATALOG,
                                new PartitionNote.EventSum(1, -1420285717592134438L)))
                .isEmpty();
    }

    @Test
    void recallBuildsAndListsOfFormat1Open() throws IOException {
        Location sample = Location.parse("src/test/samples/recall-1");
        Builds builds = new Builds(new DataFolder(sample));
        Build build = builds.open(builds.currentId().orElseThrow());
        Map<String, byte[]> entries = new HashMap<>();
        build.packInto(new Model.Packer(entries::put));
        Model model = new Model(entries::get);
        Recent recent = new Recent(List.of(new UserAction(1_798_761_600, "default", "tent", "click", null)), false);

        assertThat(build.manifest().rules().neighbours()).isEqualTo(50);
        assertThat(StoredJson.read(
                        sample.resolve("list.json").readAll(), Recommendations.class, Recommendations.FORMAT))
                .isEqualTo(new Recommender(ListRules.DEFAULT, model, new Bans(name -> false, model), item -> false)
                        .all("ann", recent, "000001-20270101T000000Z"));
    }

    @Test
    void aLaterFormatIsRefusedByName(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("manifest.json"), "{\"format\":2}");

        assertThatThrownBy(() -> new Generation("id", Location.of(folder.toFile())).manifest())
                .hasMessageContaining("format 2, which needs a newer openrec");
    }

    @Test
    void theMutationsAndRejectedRecordsOfFormat1Open() throws IOException {
        List<String> messages = new ArrayList<>();
        try (MessageReader reader = new MutationReader(new Generations(FORMAT_1)
                .current()
                .mutations()
                .filesLargestFirst(".parquet")
                .get(0))) {
            for (MessageReader.Stored next = reader.next(); next != null; next = reader.next()) {
                messages.add(new String(next.line(), UTF_8));
            }
        }
        Location rejected = FORMAT_1.rejected().resolve("import-0927750d98ee6ba11f234a9be1814cb3.jsonl");

        assertThat(messages).hasSize(4).allMatch(message -> message.startsWith("{\"schemaVersion\":1,"));
        assertThat(StoredJson.read(rejected.readAll(), RejectedRecord.class, 1).line())
                .isPositive();
    }
}
