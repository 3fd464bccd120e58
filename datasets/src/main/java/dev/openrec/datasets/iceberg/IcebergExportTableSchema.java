package dev.openrec.datasets.iceberg;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.UsageException;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.Strings;
import dev.openrec.datasets.FeatureNameMatcher;
import dev.openrec.history.generation.RebuildGenerationManifest;
import dev.openrec.history.table.SnapshotExportColumn;
import dev.openrec.history.table.TableColumn;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.EnumUtils;

/** The columns that one Iceberg table will have, and the number of rows that the generation has for it. */
public record IcebergExportTableSchema(EntityKind kind, String name, List<IcebergColumnMapping> columns, long rows)
        implements Serializable {
    private static final Pattern COLUMN_SPEC = Pattern.compile("(?:([^=:]*)=)?([^=:]+)(?::([^=:]*))?");

    /**
     * Each of {@code selects} is {@code [KIND:][NAME=]COLUMN[:TYPE],...}. One without a kind applies to the tables of users and items.
     */
    static IcebergExportTableSchema of(
            EntityKind kind, String name, RebuildGenerationManifest manifest, List<String> selects) {
        List<SnapshotExportColumn> sources = SnapshotExportColumn.of(manifest, List.of(kind));
        List<IcebergColumnMapping> columns = new ArrayList<>();
        for (String select : selects) {
            String[] parts = select.split(":", 2);
            Optional<EntityKind> only = parts.length == 2 ? kindNamed(parts[0], manifest) : Optional.empty();
            if (only.map(kind::equals).orElse(kind.isBuiltIn())) {
                for (String spec : (only.isPresent() ? parts[1] : select).split(",", -1)) {
                    columns.add(columnOf(spec, kind, sources));
                }
            }
        }
        if (columns.isEmpty()) {
            // By default, a table has the key and all the features.
            RebuildGenerationManifest.FeatureColumns features =
                    requireNonNull(manifest.columns().get(kind.toString()));
            for (SnapshotExportColumn source : sources) {
                TableColumn column = source.column();
                if (column.equals(SnapshotExportColumn.ENTITY_ID)
                        || features.numbers().contains(column.name())
                        || features.strings().contains(column.name())
                        || features.custom().containsKey(column.name())) {
                    columns.add(new IcebergColumnMapping(
                            column.name(), source, IcebergColumnMapping.Type.of(column.type())));
                }
            }
        }
        checkKeyAndUniqueNames(kind, columns);
        return new IcebergExportTableSchema(
                kind, name, columns, manifest.counts().snapshots().getOrDefault(kind.toString(), 0L));
    }

    private static Optional<EntityKind> kindNamed(String name, RebuildGenerationManifest manifest) {
        return IcebergDestination.kindsIn(manifest).stream()
                .filter(kind -> kind.name().equalsIgnoreCase(name.strip()))
                .findFirst();
    }

    private static IcebergColumnMapping columnOf(String spec, EntityKind kind, List<SnapshotExportColumn> sources) {
        Matcher parts = COLUMN_SPEC.matcher(spec);
        if (!parts.matches()) {
            throw new UsageException(OptionNameInMessage.SELECT + " takes [user:|item:][NAME=]COLUMN[:TYPE],..., not "
                    + Strings.quote(spec) + ".");
        }
        SnapshotExportColumn source = sourceNamed(parts.group(2).strip(), kind, sources);
        String name = requireNonNullElse(parts.group(1), source.column().name()).strip();
        IcebergDestination.checkName(name);
        String type = parts.group(3);
        if (type != null
                && IcebergColumnMapping.Type.of(source.column().type()).isNested()
                && typeNamed(type) != IcebergColumnMapping.Type.STRING) {
            throw new UsageException(OptionNameInMessage.SELECT + ": "
                    + source.column().name() + " is a list or a map. Leave its type out, or make it string for JSON.");
        }
        return new IcebergColumnMapping(
                name,
                source,
                type == null ? IcebergColumnMapping.Type.of(source.column().type()) : typeNamed(type));
    }

    private static SnapshotExportColumn sourceNamed(String name, EntityKind kind, List<SnapshotExportColumn> sources) {
        for (SnapshotExportColumn source : sources) {
            if (source.column().name().equalsIgnoreCase(name)) {
                return source;
            }
        }
        List<String> names =
                sources.stream().map(source -> source.column().name()).toList();
        throw new UsageException(OptionNameInMessage.SELECT + ": the " + kind + " table can have no "
                + Strings.quote(name) + ". " + FeatureNameMatcher.suggest(name, names));
    }

    private static IcebergColumnMapping.Type typeNamed(String name) {
        IcebergColumnMapping.Type type = EnumUtils.getEnumIgnoreCase(IcebergColumnMapping.Type.class, name.strip());
        if (type == null || type.isNested()) {
            throw new UsageException(OptionNameInMessage.SELECT + ": a type is string, long, int, double or float, not "
                    + Strings.quote(name) + ".");
        }
        return type;
    }

    private static void checkKeyAndUniqueNames(EntityKind kind, List<IcebergColumnMapping> columns) {
        if (columns.stream().noneMatch(IcebergColumnMapping::isKey)) {
            throw new UsageException(
                    OptionNameInMessage.SELECT + " must include entityId, the key of the " + kind + " table.");
        }
        Set<String> names = new HashSet<>();
        for (IcebergColumnMapping column : columns) {
            if (!names.add(column.name().toLowerCase(Locale.ROOT))) {
                throw new UsageException(OptionNameInMessage.SELECT + " gives the " + kind + " table two columns named "
                        + column.name() + ".");
            }
        }
    }
}
