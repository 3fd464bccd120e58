package dev.openrec.catalog.hive;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.Progress;
import dev.openrec.core.catalog.Finding;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.time.Days;
import dev.openrec.stores.files.Location;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The tables and views over a history folder. Nothing here drops or replaces anything.
 *
 * @param location the folder as Hive must know it
 */
public record HiveHistory(HiveAddress address, String database, Location folder, String location)
        implements Serializable {
    /** Statements for what Hive lacks, by the names of what they create. {@code existing} is what it has. */
    public record Installation(Map<String, String> statements, List<String> existing) {
        public Installation and(Installation more) {
            Map<String, String> all = new LinkedHashMap<>(statements);
            all.putAll(more.statements);
            return new Installation(
                    all,
                    Stream.concat(existing.stream(), more.existing.stream()).toList());
        }
    }

    public HiveHistory {
        Sql.name(database);
        location = location.replaceFirst("(?<!:)/+$", "");
    }

    /** Whether Hive would look for the files on its own disk, and find none. */
    public boolean isOutOfHivesSight() {
        return location.startsWith("file:") && !address.isOnThisMachine();
    }

    public List<Finding> drift() {
        checkFolderExists();
        try (Hive hive = new Hive(address)) {
            List<Finding> findings = new ArrayList<>();
            for (EntityType type : EntityType.ALL) {
                findings.addAll(Partitions.driftOf(hive, table(type)));
            }
            Ddl.all().stream()
                    .filter(Ddl::isView)
                    .forEach(view -> faultIn(hive, view).ifPresent(findings::add));
            return findings;
        }
    }

    /** Fails, and changes nothing, if a table exists and is not what it should be. */
    public Installation planTables() {
        try (Hive hive = new Hive(address)) {
            return planTables(hive);
        }
    }

    public Installation createTables() {
        try (Hive hive = new Hive(address)) {
            Installation plan = planTables(hive);
            // Hive would create them as its own user, whose folders openrec may not be allowed to write to.
            for (EntityType type : EntityType.ALL) {
                table(type).folder().createFolder();
            }
            plan.statements().values().forEach(hive::execute);
            return plan;
        } catch (IOException e) {
            throw OpenrecException.because("Cannot write to " + folder, e);
        }
    }

    public List<Partitions.Plan> planPartitions(Days days) {
        try (Hive hive = new Hive(address)) {
            return planPartitions(hive, everyTable(days));
        }
    }

    public List<Partitions.Plan> registerPartitions(Days days, Progress progress) {
        return registerPartitions(everyTable(days), progress);
    }

    List<Partitions.Plan> registerPartitions(Map<EntityType, Days> days, Progress progress) {
        try (Hive hive = new Hive(address)) {
            List<Partitions.Plan> plans = planPartitions(hive, days);
            plans.forEach(plan -> new Partitions(hive, plan.table()).add(plan.missing(), progress));
            return plans;
        }
    }

    static Map<EntityType, Days> everyTable(Days days) {
        Map<EntityType, Days> all = new EnumMap<>(EntityType.class);
        EntityType.ALL.forEach(type -> all.put(type, days));
        return all;
    }

    @Override
    public String toString() {
        return "database " + database + " at " + address + ", over " + new Location(location);
    }

    private Optional<Finding> faultIn(Hive hive, Ddl view) {
        String name = database + "." + view.creates();
        Optional<List<String>> description = hive.query("DESCRIBE FORMATTED " + Sql.name(database, view.creates()));
        if (description.isEmpty()) {
            return Optional.of(new Finding("missing-view", name, "there is no such view", TableCheck.CREATE));
        }
        return view.isDescribedBy(description.get(), database)
                ? Optional.empty()
                : Optional.of(new Finding(
                        "wrong-view",
                        name,
                        "it is not the view that this openrec defines",
                        "In Hive, drop the view, or rename a table of that name. " + TableCheck.CREATE));
    }

    private Installation planTables(Hive hive) {
        Optional<List<String>> existing = namesIn(hive);
        List<String> names = existing.orElse(List.of());
        requireFit(
                hive,
                EntityType.ALL.stream()
                        .filter(type -> names.contains(table(type).name()))
                        .toList());
        Map<String, String> statements = new LinkedHashMap<>();
        List<String> kept = new ArrayList<>();
        for (Ddl ddl : Ddl.all()) {
            String name = ddl.creates().isEmpty() ? database : database + "." + ddl.creates();
            if (ddl.creates().isEmpty() ? existing.isPresent() : names.contains(ddl.creates())) {
                kept.add(name);
            } else {
                statements.put(name, ddl.filledIn(database, location));
            }
        }
        return new Installation(statements, kept);
    }

    private List<Partitions.Plan> planPartitions(Hive hive, Map<EntityType, Days> days) {
        requireFit(hive, days.keySet());
        checkFolderExists();
        return days.entrySet().stream()
                .map(wanted -> new Partitions(hive, table(wanted.getKey())).plan(wanted.getValue()))
                .toList();
    }

    private void requireFit(Hive hive, Collection<EntityType> types) {
        for (EntityType type : types) {
            TableCheck.requireFit(new TableCheck(hive, table(type)).findings());
        }
    }

    /** Otherwise a mistyped data folder would pass for one without days. */
    private void checkFolderExists() {
        try {
            if (!folder.exists()) {
                throw new OpenrecException("There is no history at " + folder + ". Name the data folder with --data.");
            }
        } catch (IOException | IllegalArgumentException e) {
            throw OpenrecException.because("Cannot read " + folder, e);
        }
    }

    private Optional<List<String>> namesIn(Hive hive) {
        return hive.query("SHOW TABLES IN " + Sql.name(database));
    }

    private HiveTable table(EntityType type) {
        return new HiveTable(
                database,
                type + "_entity",
                List.of("json string"),
                HiveTable.Storage.TEXTFILE,
                folder.resolve(type.toString()),
                location + "/" + type);
    }
}
