package dev.openrec.datasets.training;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.feature.ValueType;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.table.ParquetTableWriter;
import dev.openrec.history.table.PassThroughColumns;
import dev.openrec.history.table.PassThroughParquetReader;
import dev.openrec.history.table.TableColumn;
import dev.openrec.history.table.TableWriter;
import dev.openrec.ingest.delimited.EventColumnFinder;
import dev.openrec.ingest.delimited.RowImportOptions;
import dev.openrec.ingest.field.IdCellParser;
import dev.openrec.ingest.field.TimeCellParser;
import dev.openrec.rebuild.spark.SparkSettings;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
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

    @Test
    void jsonLabelsKeepEveryKeyInAColumnOfTheNarrowestType() throws IOException {
        String first = "{'who':{'id':17},'time':1788220800,'rank':1,'score':1,'mixed':1}\n";
        String last = "{'who':{'id':18},'time':1788220800,'score':0.5,'mixed':'x','late':true}";

        LabelStager stager = stage(Map.of("user", "who.id"), "-", (first.repeat(600) + last).replace('\'', '"'));

        assertThat(stager.labelsNaming(EntityKind.USER)).isEqualTo(601);
        assertThat(firstStagedRow(stager))
                .isEqualTo("{'who':'{\\'id\\':17}','time':1788220800,'rank':1,'score':1,'mixed':'1','late':null}");
    }

    @Test
    void parquetLabelsTakeIdsFromPathsAndKeepTheirPartitionColumns() throws IOException {
        FileLocation labels = FileLocation.of(folder).resolve("labels");
        try (OutputStream out = labels.resolve("time=2026-09-01/part-0").create()) {
            TableWriter table = new ParquetTableWriter(
                    PassThroughColumns.NONE, List.of(new TableColumn("ids", ValueType.TEXT_LIST)), out);
            table.add(List.of(List.of("u")));
            table.finish();
        }

        LabelStager stager = stage(Map.of("user", "ids[0]"), labels.toString(), "");

        assertThat(LabelTimeAndEntities.read(
                        new ByteReader(stager.chunks().get(0).labels().readAll())))
                .isEqualTo(new LabelTimeAndEntities(1_788_220_800_000L, List.of(new EntityRef(EntityKind.USER, "u"))));
        assertThat(firstStagedRow(stager)).isEqualTo("{'ids':['u'],'time':'2026-09-01'}");
    }

    private static String firstStagedRow(LabelStager stager) {
        try (PassThroughParquetReader rows =
                new PassThroughParquetReader(stager.chunks().get(0).rows())) {
            return requireNonNull(rows.next()).toJson().toString().replace('"', '\'');
        }
    }

    private LabelStager stage(String... lines) throws IOException {
        return stage(Map.of(), "-", String.join("\n", lines) + "\n");
    }

    private LabelStager stage(Map<String, String> columns, String labels, String standardInput) throws IOException {
        DataFolder data = new DataFolder(FileLocation.of(folder));
        RowImportOptions options = new RowImportOptions(
                Map.of(), null, null, Map.of(), 0, null, TimeCellParser.DEFAULT, null, IdCellParser.DEFAULT);
        TrainingSetRequest request = new TrainingSetRequest(
                data,
                data.history(),
                new SparkSettings("local", Map.of()),
                labels,
                options,
                List.of(),
                TrainingSetDestination.of("-", null),
                NOW,
                false);
        EventColumnFinder finder = new EventColumnFinder(Set.of("user", "time"), Set.of(), columns);
        InputStream in = new ByteArrayInputStream(standardInput.getBytes(UTF_8));
        try (LabelReader reader = LabelReader.open(request, finder, in)) {
            LabelStager stager = new LabelStager(
                    reader, List.of(EntityKeyFields.of(EntityKind.USER, BuiltInFeatures.CATALOG)), options, NOW);
            stager.read(FileLocation.of(folder), ProgressListener.SILENT);
            return stager;
        }
    }
}
