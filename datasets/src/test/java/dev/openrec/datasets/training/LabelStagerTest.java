package dev.openrec.datasets.training;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.ingest.delimited.EventColumnFinder;
import dev.openrec.ingest.delimited.RowImportOptions;
import dev.openrec.ingest.field.IdCellParser;
import dev.openrec.ingest.field.TimeCellParser;
import dev.openrec.rebuild.spark.SparkSettings;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LabelStagerTest {
    private static final Instant NOW = Instant.parse("2026-10-01T00:00:00Z");

    @TempDir
    File folder;

    @Test
    void labelsAreStagedWithTheirTimesAndIds() throws IOException {
        LabelStager stager =
                stage("user_id,time,clicked", "17.0,2026-09-01T00:00:00.250Z,1", "NULL,2026-09-02T00:00:00Z,0");

        ByteReader staged = new ByteReader(stager.chunks().get(0).labels().readAll());
        assertThat(LabelTimeAndEntities.read(staged))
                .isEqualTo(new LabelTimeAndEntities(1_788_220_800_250L, List.of(new EntityRef(EntityKind.USER, "17"))));
        assertThat(LabelTimeAndEntities.read(staged).entities()).isEmpty();
        assertThat(stager.labelsNaming(EntityKind.USER)).isEqualTo(1);
    }

    @Test
    void oneLabelWithoutATimeFailsThemAll() {
        assertThatThrownBy(() -> stage("user_id,time", "u1,2026-09-01T00:00:00Z", "u2,", "u3,2026-09-01T00:00:00Z"))
                .hasMessageContaining("1 of 3 labels cannot be read")
                .isInstanceOfSatisfying(
                        OpenrecException.class,
                        e -> assertThat(e.details()).containsExactly("standard input line 3: it has no time"));
    }

    private LabelStager stage(String... lines) throws IOException {
        DataFolder data = new DataFolder(FileLocation.of(folder));
        RowImportOptions options = new RowImportOptions(
                Map.of(), null, null, Map.of(), 0, null, TimeCellParser.DEFAULT, null, IdCellParser.DEFAULT);
        TrainingSetRequest request = new TrainingSetRequest(
                data,
                data.history(),
                new SparkSettings("local", Map.of()),
                "-",
                options,
                List.of(),
                TrainingSetDestination.of("-", null),
                NOW,
                false);
        EventColumnFinder finder = new EventColumnFinder(Set.of("user", "time"), Set.of(), Map.of());
        InputStream csv = new ByteArrayInputStream((String.join("\n", lines) + "\n").getBytes(UTF_8));
        try (LabelReader reader = LabelReader.open(request, finder, csv)) {
            LabelStager stager = new LabelStager(
                    reader, List.of(EntityKeyFields.of(EntityKind.USER, BuiltInFeatures.CATALOG)), options, NOW);
            stager.read(FileLocation.of(folder), ProgressListener.SILENT);
            return stager;
        }
    }
}
