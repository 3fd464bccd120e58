package dev.openrec.catalog.hive;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.catalog.DriftFinding;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.time.DayRange;
import dev.openrec.history.daily.DailyFeatureTable;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.FeatureCatalogStore;
import dev.openrec.history.table.TableColumn;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/**
 * The Hive tables for daily features, one for each entity kind that has a folder. Their columns follow the catalog, so
 * registering partitions also adds any missing table or column. This class never drops or replaces anything.
 */
public record HiveDailyFeatureTables(HiveAddress address, List<HiveTable> tables) {
    /** {@code location} supplies the daily folder's address as Hive sees it. It is called only if there is a table. */
    public static HiveDailyFeatureTables of(HiveHistoryTables history, DataFolder data, Supplier<String> location) {
        List<HiveTable> tables = new ArrayList<>();
        for (EntityKind kind : EntityKind.values()) {
            DailyFeatureTable table = new DailyFeatureTable(data, kind);
            try {
                if (table.folder().exists()) {
                    tables.add(new HiveTable(
                            history.database(),
                            kind + "_daily",
                            table.columns(new FeatureCatalogStore(data).inUse()).stream()
                                    .map(HiveDailyFeatureTables::inHive)
                                    .toList(),
                            HiveTable.Storage.PARQUET,
                            table.folder(),
                            location.get().replaceFirst("/+$", "") + "/" + kind));
                }
            } catch (IOException | IllegalArgumentException e) {
                throw OpenrecException.because("Cannot read " + table.folder(), e);
            }
        }
        return new HiveDailyFeatureTables(history.address(), tables);
    }

    public List<DriftFinding> drift() {
        return eachTable((hive, table) -> new HivePartitions(hive, table).drift()).stream()
                .flatMap(List::stream)
                .toList();
    }

    /** {@code dryRun} only says what it would do. It fails, and changes nothing, if a table is not what it should be. */
    public HiveHistoryTables.CreationPlan createTables(boolean dryRun) {
        Map<String, String> statements = new LinkedHashMap<>();
        List<String> existing = new ArrayList<>();
        eachTable((hive, table) -> Map.entry(table, new HiveTableDriftCheck(hive, table).repairStatement()))
                .forEach(planned -> planned.getValue()
                        .ifPresentOrElse(
                                statement -> statements.put(planned.getKey().toString(), statement),
                                () -> existing.add(planned.getKey().toString())));
        if (!dryRun && !statements.isEmpty()) {
            try (HiveConnection hive = new HiveConnection(address)) {
                hive.execute("CREATE DATABASE IF NOT EXISTS "
                        + HiveSqlQuoting.name(tables.get(0).database()));
                statements.values().forEach(hive::execute);
            }
        }
        return new HiveHistoryTables.CreationPlan(statements, existing);
    }

    public List<HivePartitions.Plan> registerPartitions(DayRange days, boolean dryRun, ProgressListener progress) {
        createTables(dryRun)
                .statements()
                .keySet()
                .forEach(table -> progress.note(
                        (dryRun ? "Would create " : "Created ") + table + ", or the columns that it lacked."));
        return eachTable((hive, table) -> {
            HivePartitions partitions = new HivePartitions(hive, table);
            if (dryRun && new HiveTableDriftCheck(hive, table).isMissing()) {
                return partitions.planForNewTable(days);
            }
            HivePartitions.Plan plan = partitions.plan(days);
            if (!dryRun) {
                partitions.add(plan.missing(), progress);
            }
            return plan;
        });
    }

    private <T> List<T> eachTable(BiFunction<HiveConnection, HiveTable, T> work) {
        if (tables.isEmpty()) {
            return List.of();
        }
        try (HiveConnection hive = new HiveConnection(address)) {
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
