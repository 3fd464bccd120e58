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
 * @param catalog holds only these features, so that no other feature is computed
 */
record SelectedFeatures(Catalog catalog, List<FeatureColumn> features) implements Serializable {

    /** {@code index} is the feature's position among the selected features of its kind of entity. */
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
