package dev.openrec.catalog.hive;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.catalog.DriftFinding;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.time.DayRange;
import dev.openrec.history.daily.DailyFeatureTable;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.FeatureCatalogStore;
import dev.openrec.history.table.TableColumn;
import java.io.IOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/**
 * The Hive tables for daily features, one for each entity kind that has a folder. Their columns follow the catalog, so
 * registering partitions also adds any missing table or column. This class drops nothing but the partitions of expired days.
 */
public record HiveDailyFeatureTables(HiveAddress address, List<HiveTableDefinition> tables) {
    /** {@code location} supplies the daily folder's address as Hive sees it. It is called only if there is a table. */
    public static HiveDailyFeatureTables of(HiveHistoryTables history, DataFolder data, Supplier<String> location) {
        List<HiveTableDefinition> tables = new ArrayList<>();
        Catalog catalog = new FeatureCatalogStore(data).inUse();
        for (EntityKind kind : catalog.kinds()) {
            DailyFeatureTable table = new DailyFeatureTable(data, kind);
            try {
                if (table.folder().exists()) {
                    List<String> columns = table.columns(catalog).stream()
                            .map(HiveDailyFeatureTables::definitionOf)
                            .toList();
                    String inHive = location.get().replaceFirst("/+$", "") + "/" + kind;
                    tables.add(new HiveTableDefinition(
                            history.database(),
                            kind + "_daily",
                            columns,
                            HiveTableDefinition.Storage.PARQUET,
                            table.folder(),
                            inHive));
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

    /** Changes nothing. Fails if an existing table has an unusable definition. */
    public HiveHistoryTables.CreationPlan planTables() {
        Map<String, String> statements = new LinkedHashMap<>();
        List<String> existing = new ArrayList<>();
        List<Optional<String>> repairs =
                eachTable((hive, table) -> new HiveTableDriftCheck(hive, table).repairStatement());
        for (int i = 0; i < tables.size(); i++) {
            String name = tables.get(i).toString();
            repairs.get(i).ifPresentOrElse(sql -> statements.put(name, sql), () -> existing.add(name));
        }
        return new HiveHistoryTables.CreationPlan(statements, existing);
    }

    public HiveHistoryTables.CreationPlan createTables() {
        HiveHistoryTables.CreationPlan plan = planTables();
        if (!plan.statements().isEmpty()) {
            try (HiveConnection hive = new HiveConnection(address)) {
                hive.execute("CREATE DATABASE IF NOT EXISTS "
                        + HiveSqlQuoting.name(tables.get(0).database()));
                plan.statements().values().forEach(hive::execute);
            }
        }
        return plan;
    }

    public List<HivePartitions.Plan> planPartitions(DayRange days, ProgressListener progress) {
        report("Would create ", planTables(), progress);
        return eachTable((hive, table) -> {
            HivePartitions partitions = new HivePartitions(hive, table);
            return new HiveTableDriftCheck(hive, table).isMissing()
                    ? partitions.planForNewTable(days)
                    : partitions.plan(days);
        });
    }

    public List<HivePartitions.Plan> registerPartitions(DayRange days, ProgressListener progress) {
        report("Created ", createTables(), progress);
        return eachTable((hive, table) -> {
            HivePartitions partitions = new HivePartitions(hive, table);
            HivePartitions.Plan plan = partitions.plan(days);
            partitions.add(plan.missing(), progress);
            return plan;
        });
    }

    /** See {@link HiveHistoryTables#dropExpiredPartitions}. */
    public int dropExpiredPartitions(LocalDate firstKept) {
        // This fails if a table is over another folder.
        planTables();
        return eachTable((hive, table) -> new HivePartitions(hive, table).dropEmptyBefore(firstKept)).stream()
                .mapToInt(Integer::intValue)
                .sum();
    }

    private static void report(String verb, HiveHistoryTables.CreationPlan plan, ProgressListener progress) {
        plan.statements().keySet().forEach(table -> progress.note(verb + table + ", or the columns that it lacked."));
    }

    private <T> List<T> eachTable(BiFunction<HiveConnection, HiveTableDefinition, T> work) {
        if (tables.isEmpty()) {
            return List.of();
        }
        try (HiveConnection hive = new HiveConnection(address)) {
            return tables.stream().map(table -> work.apply(hive, table)).toList();
        }
    }

    private static String definitionOf(TableColumn column) {
        return column.name().toLowerCase(Locale.ROOT) + " " + column.type().sqlName();
    }
}
