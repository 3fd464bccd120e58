package dev.openrec.stores.export;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.snapshot.SnapshotView;
import dev.openrec.stores.generation.Manifest;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One column of an exported table.
 *
 * @param reader gives a String, Long or Double to match the type; null where the entity's kind has no such feature
 */
record TableColumn(String name, Type type, Reading reader) {
    enum Type {
        TEXT,
        INTEGER,
        DOUBLE
    }

    interface Reading {
        @Nullable
        Object from(SnapshotView snapshot);
    }

    static List<TableColumn> of(Manifest manifest, List<EntityKind> kinds) {
        List<TableColumn> columns = new ArrayList<>(List.of(
                new TableColumn("entityType", Type.TEXT, SnapshotView::entityType),
                new TableColumn("entityId", Type.TEXT, SnapshotView::entityId),
                new TableColumn("asOfTime", Type.INTEGER, SnapshotView::asOfTime),
                new TableColumn("sourceWatermark", Type.INTEGER, SnapshotView::sourceWatermark),
                new TableColumn("catalogVersion", Type.INTEGER, snapshot -> (long) snapshot.catalogVersion()),
                new TableColumn("catalogSha256", Type.TEXT, SnapshotView::catalogSha256)));
        for (String name : names(manifest, kinds, Manifest.Columns::numbers)) {
            columns.add(new TableColumn(
                    name, Type.DOUBLE, snapshot -> snapshot.features().get(name)));
        }
        for (String name : names(manifest, kinds, Manifest.Columns::strings)) {
            columns.add(new TableColumn(
                    name, Type.TEXT, snapshot -> snapshot.stringFeatures().get(name)));
        }
        return columns;
    }

    private static List<String> names(
            Manifest manifest, List<EntityKind> kinds, Function<Manifest.Columns, List<String>> which) {
        return kinds.stream()
                .map(kind -> requireNonNull(manifest.columns().get(kind.toString())))
                .flatMap(columns -> which.apply(columns).stream())
                .distinct()
                .toList();
    }
}
