package dev.openrec.datasets.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.UsageException;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.snapshot.SnapshotForDisplay;
import dev.openrec.history.generation.RebuildGenerationCounts;
import dev.openrec.history.generation.RebuildGenerationManifest;
import dev.openrec.history.log.HistoryInputProvenance;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IcebergExportTableSchemaTest {
    private static final RebuildGenerationManifest MANIFEST = new RebuildGenerationManifest(
            RebuildGenerationManifest.FORMAT,
            "000001",
            0,
            1,
            "sha",
            null,
            Map.of(
                    "user",
                    new RebuildGenerationManifest.FeatureColumns(
                            List.of("event_count"), List.of("top_category"), Map.of())),
            new RebuildGenerationCounts(1, Map.of(), 0, 0, 0, 0, 1, 0, 0, 0, null, Map.of("user", 1L)),
            0,
            null,
            List.of(),
            "history",
            List.of(),
            0,
            new HistoryInputProvenance(List.of(), List.of(), 0));

    @Test
    void byDefaultATableHasTheKeyAndEveryFeature() {
        assertThat(userColumns())
                .hasToString(
                        "[entityId=entityId:string, event_count=event_count:double, top_category=top_category:string]");
    }

    @Test
    void aSelectionRenamesAndConvertsColumnsOfItsOwnKind() {
        assertThat(userColumns("id=ENTITYID:long", "user:event_count:INT", "item:no_such_feature"))
                .hasToString("[id=entityId:long, event_count=event_count:int]");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "event_count | must include entityId",
                "entityId,ENTITYID=event_count | two columns named ENTITYID",
                "entityId:uuid | a type is string, long, int, double or float",
                "entityId,event_cnt | Did you mean event_count?"
            })
    void aWrongSelectionIsRefused(String select, String message) {
        assertThatThrownBy(() -> userColumns(select))
                .isInstanceOf(UsageException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aConversionThatWouldChangeAValueFails() {
        IcebergColumnMapping asInt = userColumns("entityId,event_count:int").get(1);

        assertThat(asInt.valueIn(snapshotWithCount(3))).isEqualTo(3);
        assertThatThrownBy(() -> asInt.valueIn(snapshotWithCount(2.5)))
                .hasMessageContaining("is \"2.5\", which no int can hold");
    }

    private static List<IcebergColumnMapping> userColumns(String... selects) {
        return IcebergExportTableSchema.of(EntityKind.USER, "users", MANIFEST, List.of(selects))
                .columns();
    }

    private static SnapshotForDisplay snapshotWithCount(double count) {
        return new SnapshotForDisplay(
                "user",
                "u1",
                0,
                0,
                null,
                1,
                "sha",
                "",
                Map.of("event_count", count),
                Map.of(),
                Map.of(),
                Map.of(),
                List.of());
    }
}
