package dev.openrec.history.table;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.snapshot.SnapshotView;
import dev.openrec.history.generation.GenerationManifest;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One column of an exported table. {@code reader} returns null if the entity's kind has no such feature. */
public record SnapshotColumn(TableColumn column, CellReader reader) implements Serializable {
    public static final TableColumn ENTITY_ID = new TableColumn("entityId", TableColumn.Type.TEXT);
    public static final TableColumn AS_OF_TIME = new TableColumn("asOfTime", TableColumn.Type.INTEGER);
    public static final TableColumn CATALOG_VERSION = new TableColumn("catalogVersion", TableColumn.Type.INTEGER);
    public static final TableColumn CATALOG_SHA256 = new TableColumn("catalogSha256", TableColumn.Type.TEXT);

    public interface CellReader extends Serializable {
        @Nullable
        Object from(SnapshotView snapshot);
    }

    public static List<SnapshotColumn> of(GenerationManifest manifest, List<EntityKind> kinds) {
        List<SnapshotColumn> columns = new ArrayList<>(List.of(
                new SnapshotColumn(new TableColumn("entityType", TableColumn.Type.TEXT), SnapshotView::entityType),
                new SnapshotColumn(ENTITY_ID, SnapshotView::entityId),
                new SnapshotColumn(AS_OF_TIME, SnapshotView::asOfTime),
                new SnapshotColumn(
                        new TableColumn("sourceWatermark", TableColumn.Type.INTEGER), SnapshotView::sourceWatermark),
                new SnapshotColumn(CATALOG_VERSION, snapshot -> (long) snapshot.catalogVersion()),
                new SnapshotColumn(CATALOG_SHA256, SnapshotView::catalogSha256)));
        for (String name : names(manifest, kinds, GenerationManifest.FeatureColumns::numbers)) {
            columns.add(new SnapshotColumn(
                    new TableColumn(name, TableColumn.Type.DOUBLE),
                    snapshot -> snapshot.features().get(name)));
        }
        for (String name : names(manifest, kinds, GenerationManifest.FeatureColumns::strings)) {
            columns.add(new SnapshotColumn(
                    new TableColumn(name, TableColumn.Type.TEXT),
                    snapshot -> snapshot.stringFeatures().get(name)));
        }
        return columns;
    }

    private static List<String> names(
            GenerationManifest manifest,
            List<EntityKind> kinds,
            Function<GenerationManifest.FeatureColumns, List<String>> which) {
        return kinds.stream()
                .map(kind -> requireNonNull(manifest.columns().get(kind.toString())))
                .flatMap(columns -> which.apply(columns).stream())
                .distinct()
                .toList();
    }
}
