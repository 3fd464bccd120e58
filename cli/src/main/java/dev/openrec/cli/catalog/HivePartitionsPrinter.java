package dev.openrec.cli.catalog;

import static dev.openrec.cli.output.HumanReadableFormats.count;
import static dev.openrec.cli.output.HumanReadableFormats.dayRanges;
import static dev.openrec.cli.output.HumanReadableFormats.number;

import dev.openrec.catalog.hive.HivePartitions;
import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.core.message.Strings;
import java.time.LocalDate;
import java.util.List;

/** The partitions that {@code catalog --register-partitions} has added to Hive, or would add. */
record HivePartitionsPrinter(boolean dryRun, long added, long existing, List<Table> tables)
        implements CommandResultPrinter {
    record Table(String table, List<LocalDate> added, int existing, List<String> strayFolders) {}

    static HivePartitionsPrinter ofDryRun(List<HivePartitions.Plan> plans) {
        return of(plans, true);
    }

    static HivePartitionsPrinter ofRegistered(List<HivePartitions.Plan> plans) {
        return of(plans, false);
    }

    private static HivePartitionsPrinter of(List<HivePartitions.Plan> plans, boolean dryRun) {
        List<Table> tables = plans.stream()
                .map(plan -> new Table(plan.table().toString(), plan.missing(), plan.known(), plan.strays()))
                .toList();
        long added = tables.stream().mapToLong(table -> table.added.size()).sum();
        return new HivePartitionsPrinter(
                dryRun, added, tables.stream().mapToLong(Table::existing).sum(), tables);
    }

    @Override
    public void describe(ConsoleTextBuilder text) {
        text.line((dryRun ? "Would add " : "Added ") + count(added, "partition") + ".");
        for (Table table : tables) {
            String days = table.added.isEmpty() ? "" : " (" + dayRanges(table.added) + ")";
            text.line("  " + table.table + ": " + number(table.added.size()) + " new" + days + ", "
                    + number(table.existing) + " already there");
            for (String folder : table.strayFolders) {
                text.line("    Left out " + Strings.quote(folder) + ", which is not dt=YYYY-MM-DD.");
            }
        }
        if (added + existing == 0) {
            text.line("History has no folder for any such day.");
        }
    }
}
