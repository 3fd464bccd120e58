package dev.openrec.history.table;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.snapshot.SnapshotForDisplay;
import dev.openrec.history.generation.RebuildGenerationManifest;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One column of an exported table. {@code reader} returns null if the entity's kind has no such feature. */
public record SnapshotExportColumn(TableColumn column, CellReader reader) implements Serializable {
    public static final TableColumn ENTITY_ID = new TableColumn("entityId", TableColumn.Type.TEXT);
    public static final TableColumn AS_OF_TIME = new TableColumn("asOfTime", TableColumn.Type.INTEGER);
    public static final TableColumn CATALOG_VERSION = new TableColumn("catalogVersion", TableColumn.Type.INTEGER);
    public static final TableColumn CATALOG_SHA256 = new TableColumn("catalogSha256", TableColumn.Type.TEXT);

    public interface CellReader extends Serializable {
        @Nullable
        Object from(SnapshotForDisplay snapshot);
    }

    public static List<SnapshotExportColumn> of(RebuildGenerationManifest manifest, List<EntityKind> kinds) {
        List<SnapshotExportColumn> columns = new ArrayList<>(List.of(
                new SnapshotExportColumn(
                        new TableColumn("entityType", TableColumn.Type.TEXT), SnapshotForDisplay::entityType),
                new SnapshotExportColumn(ENTITY_ID, SnapshotForDisplay::entityId),
                new SnapshotExportColumn(AS_OF_TIME, SnapshotForDisplay::asOfTime),
                new SnapshotExportColumn(
                        new TableColumn("sourceWatermark", TableColumn.Type.INTEGER),
                        SnapshotForDisplay::sourceWatermark),
                new SnapshotExportColumn(CATALOG_VERSION, snapshot -> (long) snapshot.catalogVersion()),
                new SnapshotExportColumn(CATALOG_SHA256, SnapshotForDisplay::catalogSha256)));
        for (String name : names(manifest, kinds, RebuildGenerationManifest.FeatureColumns::numbers)) {
            columns.add(new SnapshotExportColumn(
                    new TableColumn(name, TableColumn.Type.DOUBLE),
                    snapshot -> snapshot.features().get(name)));
        }
        for (String name : names(manifest, kinds, RebuildGenerationManifest.FeatureColumns::strings)) {
            columns.add(new SnapshotExportColumn(
                    new TableColumn(name, TableColumn.Type.TEXT),
                    snapshot -> snapshot.stringFeatures().get(name)));
        }
        return columns;
    }

    private static List<String> names(
            RebuildGenerationManifest manifest,
            List<EntityKind> kinds,
            Function<RebuildGenerationManifest.FeatureColumns, List<String>> which) {
        return kinds.stream()
                .map(kind -> requireNonNull(manifest.columns().get(kind.toString())))
                .flatMap(columns -> which.apply(columns).stream())
                .distinct()
                .toList();
    }
}
