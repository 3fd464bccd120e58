package dev.openrec.history.table;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.ValueType;
import dev.openrec.core.snapshot.SnapshotForDisplay;
import dev.openrec.history.generation.RebuildGenerationManifest;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One column of an exported table. {@code reader} returns null if the entity's kind has no such feature. */
public record SnapshotExportColumn(TableColumn column, CellReader reader) implements Serializable {
    public static final TableColumn ENTITY_ID = new TableColumn("entityId", ValueType.TEXT);
    public static final TableColumn AS_OF_TIME = new TableColumn("asOfTime", ValueType.INTEGER);
    public static final TableColumn CATALOG_VERSION = new TableColumn("catalogVersion", ValueType.INTEGER);
    public static final TableColumn CATALOG_SHA256 = new TableColumn("catalogSha256", ValueType.TEXT);

    public interface CellReader extends Serializable {
        @Nullable
        Object from(SnapshotForDisplay snapshot);
    }

    public static List<SnapshotExportColumn> of(RebuildGenerationManifest manifest, List<EntityKind> kinds) {
        List<SnapshotExportColumn> columns = new ArrayList<>(List.of(
                new SnapshotExportColumn(new TableColumn("entityType", ValueType.TEXT), SnapshotForDisplay::entityType),
                new SnapshotExportColumn(ENTITY_ID, SnapshotForDisplay::entityId),
                new SnapshotExportColumn(AS_OF_TIME, SnapshotForDisplay::asOfTime),
                new SnapshotExportColumn(
                        new TableColumn("sourceWatermark", ValueType.INTEGER), SnapshotForDisplay::sourceWatermark),
                new SnapshotExportColumn(CATALOG_VERSION, snapshot -> (long) snapshot.catalogVersion()),
                new SnapshotExportColumn(CATALOG_SHA256, SnapshotForDisplay::catalogSha256)));
        for (String name : names(manifest, kinds, RebuildGenerationManifest.FeatureColumns::numbers)) {
            columns.add(new SnapshotExportColumn(
                    new TableColumn(name, ValueType.DOUBLE),
                    snapshot -> snapshot.features().get(name)));
        }
        for (String name : names(manifest, kinds, RebuildGenerationManifest.FeatureColumns::strings)) {
            columns.add(new SnapshotExportColumn(
                    new TableColumn(name, ValueType.TEXT),
                    snapshot -> snapshot.stringFeatures().get(name)));
        }
        addCustomFeatures(manifest, kinds, columns);
        return columns;
    }

    /**
     * Kinds share the column of a custom feature if they give it one name and type. Otherwise each kind has a column of
     * its own, named as in a training set.
     */
    private static void addCustomFeatures(
            RebuildGenerationManifest manifest, List<EntityKind> kinds, List<SnapshotExportColumn> columns) {
        Set<String> taken = columns.stream().map(column -> column.column.name()).collect(Collectors.toSet());
        Map<String, Map<String, ValueType>> typesByNameAndKind = new LinkedHashMap<>();
        for (EntityKind kind : kinds) {
            requireNonNull(manifest.columns().get(kind.name()))
                    .custom()
                    .forEach((name, type) -> typesByNameAndKind
                            .computeIfAbsent(name, absent -> new LinkedHashMap<>())
                            .put(kind.name(), type));
        }
        typesByNameAndKind.forEach((name, types) -> {
            if (!taken.contains(name) && Set.copyOf(types.values()).size() == 1) {
                columns.add(new SnapshotExportColumn(
                        new TableColumn(name, types.values().iterator().next()),
                        snapshot -> snapshot.customFeatures().get(name)));
                return;
            }
            types.forEach((kind, type) -> columns.add(new SnapshotExportColumn(
                    new TableColumn(kind + "_" + name, type),
                    snapshot -> snapshot.entityType().equals(kind)
                            ? snapshot.customFeatures().get(name)
                            : null)));
        });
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
