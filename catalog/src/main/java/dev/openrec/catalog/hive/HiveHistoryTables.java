package dev.openrec.catalog.hive;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.catalog.DriftFinding;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.time.DayRange;
import dev.openrec.history.files.FileLocation;
import java.io.IOException;
import java.io.Serializable;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The Hive tables and views over a history folder. This class drops nothing but the partitions of expired days.
 *
 * @param location the address of {@code folder} as Hive sees it
 */
public record HiveHistoryTables(HiveAddress address, String database, FileLocation folder, String location)
        implements Serializable {
    /** The statements that create missing objects, by object name, and the names of the objects that already exist. */
    public record CreationPlan(Map<String, String> statements, List<String> existing) {
        public CreationPlan and(CreationPlan more) {
            Map<String, String> all = new LinkedHashMap<>(statements);
            all.putAll(more.statements);
            return new CreationPlan(
                    all,
                    Stream.concat(existing.stream(), more.existing.stream()).toList());
        }
    }

    public HiveHistoryTables {
        HiveSqlQuoting.name(database);
        location = location.replaceFirst("(?<!:)/+$", "");
    }

    /** Whether Hive runs on another machine and would therefore look for the local files on the wrong disk. */
    public boolean isLocalFolderWithRemoteHive() {
        return location.startsWith("file:") && !address.isOnThisMachine();
    }

    public List<DriftFinding> drift() {
        checkFolderExists();
        try (HiveConnection hive = new HiveConnection(address)) {
            List<DriftFinding> findings = new ArrayList<>();
            for (EntityType type : EntityType.ALL) {
                findings.addAll(new HivePartitions(hive, table(type)).drift());
            }
            HiveDdlStatement.all().stream()
                    .filter(HiveDdlStatement::isView)
                    .forEach(view -> checkView(hive, view).ifPresent(findings::add));
            return findings;
        }
    }

    /** Changes nothing. Fails if an existing table has an unusable definition. */
    public CreationPlan planTables() {
        try (HiveConnection hive = new HiveConnection(address)) {
            return planTables(hive);
        }
    }

    public CreationPlan createTables() {
        try (HiveConnection hive = new HiveConnection(address)) {
            CreationPlan plan = planTables(hive);
            // Hive would create the folders as its own user, and openrec might then be unable to write to them.
            for (EntityType type : EntityType.ALL) {
                table(type).folder().createFolder();
            }
            plan.statements().values().forEach(hive::execute);
            return plan;
        } catch (IOException e) {
            throw OpenrecException.because("Cannot write to " + folder, e);
        }
    }

    public List<HivePartitions.Plan> planPartitions(DayRange days) {
        try (HiveConnection hive = new HiveConnection(address)) {
            return planPartitions(hive, everyTable(days));
        }
    }

    public List<HivePartitions.Plan> registerPartitions(DayRange days, ProgressListener progress) {
        return registerPartitions(everyTable(days), progress);
    }

    List<HivePartitions.Plan> registerPartitions(Map<EntityType, DayRange> days, ProgressListener progress) {
        try (HiveConnection hive = new HiveConnection(address)) {
            List<HivePartitions.Plan> plans = planPartitions(hive, days);
            plans.forEach(plan -> new HivePartitions(hive, plan.table()).add(plan.missing(), progress));
            return plans;
        }
    }

    /** Drops the partitions before this day whose folders have been deleted, and returns their number. */
    public int dropExpiredPartitions(LocalDate firstKept) {
        try (HiveConnection hive = new HiveConnection(address)) {
            // Dropping a partition of a table that is over another folder could delete that folder's files.
            EntityType.ALL.forEach(type -> requireUsable(hive, table(type)));
            return EntityType.ALL.stream()
                    .mapToInt(type -> new HivePartitions(hive, table(type)).dropEmptyBefore(firstKept))
                    .sum();
        }
    }

    static Map<EntityType, DayRange> everyTable(DayRange days) {
        Map<EntityType, DayRange> all = new EnumMap<>(EntityType.class);
        EntityType.ALL.forEach(type -> all.put(type, days));
        return all;
    }

    @Override
    public String toString() {
        return "database " + database + " at " + address + ", over " + new FileLocation(location);
    }

    private Optional<DriftFinding> checkView(HiveConnection hive, HiveDdlStatement view) {
        String name = database + "." + view.objectName();
        Optional<List<String>> description =
                hive.query("DESCRIBE FORMATTED " + HiveSqlQuoting.name(database, view.objectName()));
        if (description.isEmpty()) {
            return Optional.of(
                    new DriftFinding("missing-view", name, "there is no such view", HiveTableDriftCheck.CREATE));
        }
        return view.isDescribedBy(description.get(), database)
                ? Optional.empty()
                : Optional.of(new DriftFinding(
                        "wrong-view",
                        name,
                        "it is not the view that this openrec defines",
                        "In Hive, drop the view, or rename a table of that name. " + HiveTableDriftCheck.CREATE));
    }

    private CreationPlan planTables(HiveConnection hive) {
        Optional<List<String>> existing = hive.query("SHOW TABLES IN " + HiveSqlQuoting.name(database));
        List<String> names = existing.orElse(List.of());
        EntityType.ALL.stream()
                .map(this::table)
                .filter(table -> names.contains(table.name()))
                .forEach(table -> requireUsable(hive, table));
        Map<String, String> statements = new LinkedHashMap<>();
        List<String> present = new ArrayList<>();
        for (HiveDdlStatement ddl : HiveDdlStatement.all()) {
            String name = ddl.objectName().isEmpty() ? database : database + "." + ddl.objectName();
            if (ddl.objectName().isEmpty() ? existing.isPresent() : names.contains(ddl.objectName())) {
                present.add(name);
            } else {
                statements.put(name, ddl.render(database, location));
            }
        }
        return new CreationPlan(statements, present);
    }

    private List<HivePartitions.Plan> planPartitions(HiveConnection hive, Map<EntityType, DayRange> days) {
        days.keySet().forEach(type -> requireUsable(hive, table(type)));
        checkFolderExists();
        return days.entrySet().stream()
                .map(wanted -> new HivePartitions(hive, table(wanted.getKey())).plan(wanted.getValue()))
                .toList();
    }

    private static void requireUsable(HiveConnection hive, HiveTableDefinition table) {
        HiveTableDriftCheck.requireUsable(new HiveTableDriftCheck(hive, table).findings());
    }

    /** Without this check, a mistyped data folder would look like one that has no days yet. */
    private void checkFolderExists() {
        try {
            if (!folder.exists()) {
                throw new OpenrecException("There is no history at " + folder + ". Name the data folder with "
                        + OptionNameInMessage.DATA + ".");
            }
        } catch (IOException | IllegalArgumentException e) {
            throw OpenrecException.because("Cannot read " + folder, e);
        }
    }

    private HiveTableDefinition table(EntityType type) {
        return new HiveTableDefinition(
                database,
                type + "_entity",
                List.of("json string"),
                HiveTableDefinition.Storage.TEXTFILE,
                folder.resolve(type.toString()),
                location + "/" + type);
    }
}
