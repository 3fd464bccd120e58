package dev.openrec.datasets.iceberg;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.UsageException;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.Strings;
import dev.openrec.datasets.FeatureNameSuggester;
import dev.openrec.history.generation.GenerationManifest;
import dev.openrec.history.table.SnapshotColumn;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What one table is to hold. */
public record IcebergTablePlan(EntityKind kind, String name, List<IcebergColumnMapping> columns, long rows)
        implements Serializable {
    private static final Pattern ITEM = Pattern.compile("(?:([^=:]*)=)?([^=:]+)(?::([^=:]*))?");

    /** Each of {@code selects} is {@code [KIND:][NAME=]COLUMN[:TYPE],...}, and without a kind is for both tables. */
    static IcebergTablePlan of(EntityKind kind, String name, GenerationManifest manifest, List<String> selects) {
        List<SnapshotColumn> sources = SnapshotColumn.of(manifest, List.of(kind));
        List<IcebergColumnMapping> columns = new ArrayList<>();
        for (String select : selects) {
            String[] parts = select.split(":", 2);
            Optional<EntityKind> only = parts.length == 2 ? IcebergDestination.kindNamed(parts[0]) : Optional.empty();
            if (only.orElse(kind) == kind) {
                for (String item : (only.isPresent() ? parts[1] : select).split(",", -1)) {
                    columns.add(columnOf(item, kind, sources));
                }
            }
        }
        if (columns.isEmpty()) {
            // Without --select, a table has the key and the features.
            Set<String> features = new HashSet<>();
            GenerationManifest.FeatureColumns names =
                    requireNonNull(manifest.columns().get(kind.toString()));
            features.addAll(names.numbers());
            features.addAll(names.strings());
            sources.stream()
                    .map(source -> new IcebergColumnMapping(
                            source.column().name(),
                            source,
                            IcebergColumnMapping.Type.of(source.column().type())))
                    .filter(column -> column.isKey() || features.contains(column.name()))
                    .forEach(columns::add);
        }
        check(kind, columns);
        return new IcebergTablePlan(
                kind, name, columns, manifest.counts().snapshots().getOrDefault(kind.toString(), 0L));
    }

    private static IcebergColumnMapping columnOf(String item, EntityKind kind, List<SnapshotColumn> sources) {
        Matcher parts = ITEM.matcher(item);
        if (!parts.matches()) {
            throw new UsageException(
                    "--select takes [user:|item:][NAME=]COLUMN[:TYPE],..., not " + Strings.quote(item) + ".");
        }
        String wanted = parts.group(2).strip();
        SnapshotColumn source = sources.stream()
                .filter(one -> one.column().name().equalsIgnoreCase(wanted))
                .findFirst()
                .orElseThrow(() -> new UsageException("--select: the " + kind + " table can have no "
                        + Strings.quote(wanted) + ". "
                        + FeatureNameSuggester.suggest(
                                wanted,
                                sources.stream().map(one -> one.column().name()).toList())));
        String name =
                parts.group(1) == null ? source.column().name() : parts.group(1).strip();
        IcebergDestination.checkName(name);
        String type = parts.group(3);
        return new IcebergColumnMapping(
                name,
                source,
                type == null
                        ? IcebergColumnMapping.Type.of(source.column().type())
                        : Stream.of(IcebergColumnMapping.Type.values())
                                .filter(known -> known.toString().equalsIgnoreCase(type.strip()))
                                .findFirst()
                                .orElseThrow(() -> new UsageException(
                                        "--select: a type is string, long, int, double or float, not "
                                                + Strings.quote(type) + ".")));
    }

    private static void check(EntityKind kind, List<IcebergColumnMapping> columns) {
        if (columns.stream().noneMatch(IcebergColumnMapping::isKey)) {
            throw new UsageException("--select must include entityId, the key of the " + kind + " table.");
        }
        Set<String> names = new HashSet<>();
        for (IcebergColumnMapping column : columns) {
            if (!names.add(column.name().toLowerCase(Locale.ROOT))) {
                throw new UsageException(
                        "--select gives the " + kind + " table two columns named " + column.name() + ".");
            }
        }
    }
}
