package dev.openrec.datasets.training;

import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.history.table.TableColumn;
import java.io.Serializable;
import java.util.List;
import java.util.Set;

/**
 * The features of a training set, in the order of its columns.
 *
 * @param catalog narrowed to them, so that nothing else is computed
 */
record SelectedFeatures(Catalog catalog, List<FeatureColumn> features) implements Serializable {

    /** {@code index} is its place among the values of its kind. */
    record FeatureColumn(EntityKind kind, int index, TableColumn column) implements Serializable {}

    Set<EntityKind> kinds() {
        return catalog.features().keySet();
    }

    List<TableColumn> columns() {
        return features.stream().map(FeatureColumn::column).toList();
    }

    List<String> names() {
        return columns().stream().map(TableColumn::name).toList();
    }
}
