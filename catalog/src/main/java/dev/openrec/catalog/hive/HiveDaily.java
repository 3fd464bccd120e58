package dev.openrec.catalog.hive;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.Progress;
import dev.openrec.core.catalog.Finding;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.time.Days;
import dev.openrec.stores.daily.DailyTable;
import dev.openrec.stores.export.TableColumn;
import dev.openrec.stores.folder.Catalogs;
import dev.openrec.stores.folder.DataFolder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/**
 * The tables over those daily features that have a folder. Their columns follow the catalog, so a table or a column that
 * Hive lacks is added along with the partitions. Nothing here drops or replaces anything.
 */
public record HiveDaily(HiveAddress address, List<HiveTable> tables) {
    /** {@code location} gives the daily folder as Hive must know it, and is asked only if there is a table. */
    public static HiveDaily of(HiveHistory history, DataFolder data, Supplier<String> location) {
        List<HiveTable> tables = new ArrayList<>();
        for (EntityKind kind : EntityKind.values()) {
            DailyTable table = new DailyTable(data, kind);
            try {
                if (table.folder().exists()) {
                    tables.add(new HiveTable(
                            history.database(),
                            kind + "_daily",
                            table.columns(new Catalogs(data).inUse()).stream()
                                    .map(HiveDaily::inHive)
                                    .toList(),
                            HiveTable.Storage.PARQUET,
                            table.folder(),
                            location.get().replaceFirst("/+$", "") + "/" + kind));
                }
            } catch (IOException | IllegalArgumentException e) {
                throw OpenrecException.because("Cannot read " + table.folder(), e);
            }
        }
        return new HiveDaily(history.address(), tables);
    }

    public List<Finding> drift() {
        return eachTable((hive, table) -> Partitions.driftOf(hive, table)).stream()
                .flatMap(List::stream)
                .toList();
    }

    /** {@code dryRun} only says what it would do. It fails, and changes nothing, if a table is not what it should be. */
    public HiveHistory.Installation createTables(boolean dryRun) {
        Map<String, String> statements = new LinkedHashMap<>();
        List<String> existing = new ArrayList<>();
        eachTable((hive, table) -> Map.entry(table, new TableCheck(hive, table).statementToMend()))
                .forEach(planned -> planned.getValue()
                        .ifPresentOrElse(
                                statement -> statements.put(planned.getKey().toString(), statement),
                                () -> existing.add(planned.getKey().toString())));
        if (!dryRun && !statements.isEmpty()) {
            try (Hive hive = new Hive(address)) {
                hive.execute("CREATE DATABASE IF NOT EXISTS "
                        + Sql.name(tables.get(0).database()));
                statements.values().forEach(hive::execute);
            }
        }
        return new HiveHistory.Installation(statements, existing);
    }

    public List<Partitions.Plan> registerPartitions(Days days, boolean dryRun, Progress progress) {
        createTables(dryRun)
                .statements()
                .keySet()
                .forEach(table -> progress.note(
                        (dryRun ? "Would create " : "Created ") + table + ", or the columns that it lacked."));
        return eachTable((hive, table) -> {
            Partitions partitions = new Partitions(hive, table);
            if (dryRun && new TableCheck(hive, table).isMissing()) {
                return partitions.planForNewTable(days);
            }
            Partitions.Plan plan = partitions.plan(days);
            if (!dryRun) {
                partitions.add(plan.missing(), progress);
            }
            return plan;
        });
    }

    private <T> List<T> eachTable(BiFunction<Hive, HiveTable, T> work) {
        if (tables.isEmpty()) {
            return List.of();
        }
        try (Hive hive = new Hive(address)) {
            return tables.stream().map(table -> work.apply(hive, table)).toList();
        }
    }

    private static String inHive(TableColumn column) {
        return column.name().toLowerCase(Locale.ROOT)
                + switch (column.type()) {
                    case TEXT -> " string";
                    case INTEGER -> " bigint";
                    case DOUBLE -> " double";
                };
    }
}
