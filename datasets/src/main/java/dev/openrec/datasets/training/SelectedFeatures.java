package dev.openrec.datasets.training;

import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.EntityType;
import dev.openrec.history.table.TableColumn;
import java.io.Serializable;
import java.util.List;
import java.util.Map;

/**
 * The features and profile fields of a training set, in the order of its columns.
 *
 * @param catalog holds only these features, so that no other feature is computed
 * @param keys has an element for each kind of entity with a column
 * @param profileFields has an entry only for a kind of entity with selected profile fields
 */
record SelectedFeatures(
        Catalog catalog,
        List<EntityKeyFields> keys,
        Map<EntityKind, List<ProfileField>> profileFields,
        List<FeatureColumn> features)
        implements Serializable {
    /** {@code index} is the position among the values of the kind of entity: its features, and then its profile fields. */
    record FeatureColumn(EntityKind kind, int index, TableColumn column) implements Serializable {}

    List<EntityKind> kinds() {
        return catalog.kinds();
    }

    List<ProfileField> profileFieldsOf(EntityKind kind) {
        return profileFields.getOrDefault(kind, List.of());
    }

    /** Whether the columns depend on messages of this type. */
    boolean reads(EntityType type) {
        return type == EntityType.EVENT || profileFields.containsKey(new EntityKind(type.toString()));
    }

    List<TableColumn> columns() {
        return features.stream().map(FeatureColumn::column).toList();
    }

    List<String> names() {
        return columns().stream().map(TableColumn::name).toList();
    }
}
