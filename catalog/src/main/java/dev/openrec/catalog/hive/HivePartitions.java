package dev.openrec.catalog.hive;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.catalog.DriftFinding;
import dev.openrec.core.message.Strings;
import dev.openrec.core.time.DayRange;
import dev.openrec.history.log.HistoryFile;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Compares a Hive table's partitions with its day folders, and adds the missing partitions. */
public final class HivePartitions {
    /** Up to this many days are looked up one by one, which costs the same however many the table has. */
    private static final int MAX_DAYS_LOOKED_UP_SINGLY = 7;
    /** The metastore adds a statement's partitions in one transaction. */
    private static final int PARTITIONS_PER_STATEMENT = 200;

    private static final String REGISTER = "Run 'openrec catalog " + OptionNameInMessage.REGISTER_PARTITIONS + "'.";

    private final HiveStatementRunner hive;
    private final HiveTableDefinition table;

    /**
     * What registering would do for the days that have a folder.
     *
     * @param missing the days that need a partition
     * @param known how many days already have a partition
     * @param strays the folders that are not named after a day, and get no partition
     */
    public record Plan(HiveTableDefinition table, List<LocalDate> missing, int known, List<String> strays) {}

    HivePartitions(HiveStatementRunner hive, HiveTableDefinition table) {
        this.hive = hive;
        this.table = table;
    }

    Plan plan(DayRange days) {
        if (days.count() <= MAX_DAYS_LOOKED_UP_SINGLY) {
            List<LocalDate> present = days.toList().stream()
                    .filter(day -> HiveTableFolderListing.has(table, day))
                    .toList();
            return plan(
                    present,
                    day -> !partitionNames(" " + HiveSqlQuoting.partition(day)).isEmpty(),
                    List.of());
        }
        return planFromListing(days, new HashSet<>(partitionNames("")));
    }

    Plan planForNewTable(DayRange days) {
        return planFromListing(days, Set.of());
    }

    private Plan planFromListing(DayRange days, Set<String> registered) {
        HiveTableFolderListing folder = HiveTableFolderListing.of(table);
        return plan(
                folder.days().stream().filter(days::contains).toList(),
                day -> registered.contains(HistoryFile.partitionName(day)),
                days.equals(DayRange.ALL) ? folder.strays() : List.of());
    }

    /** Adds partitions. It is safe to repeat, and to run in several processes at once. */
    void add(List<LocalDate> days, ProgressListener progress) {
        alter("ADD IF NOT EXISTS", " ", days, done -> progress.advance("Registering " + table, done, days.size()));
    }

    /** Drops the partitions before this day that have no folder, so no file is affected. Returns their number. */
    int dropEmptyBefore(LocalDate firstKept) {
        List<LocalDate> days = hive.query("SHOW PARTITIONS " + table.sqlName()).orElse(List.of()).stream()
                .flatMap(name -> HistoryFile.dayOfPartition(name).stream())
                .filter(day -> day.isBefore(firstKept) && !HiveTableFolderListing.has(table, day))
                .toList();
        alter("DROP IF EXISTS", ", ", days, done -> {});
        return days.size();
    }

    /** Applies the action to several partitions in each statement. {@code onProgress} gets the number of finished days. */
    private void alter(String action, String separator, List<LocalDate> days, IntConsumer onProgress) {
        for (int from = 0; from < days.size(); from += PARTITIONS_PER_STATEMENT) {
            int to = Math.min(days.size(), from + PARTITIONS_PER_STATEMENT);
            hive.execute("ALTER TABLE " + table.sqlName() + " " + action + " "
                    + days.subList(from, to).stream()
                            .map(HiveSqlQuoting::partition)
                            .collect(Collectors.joining(separator)));
            onProgress.accept(to);
        }
    }

    /** Checks the table's definition and then, if the table is usable, its partitions. */
    List<DriftFinding> drift() {
        List<DriftFinding> findings = new ArrayList<>(new HiveTableDriftCheck(hive, table).findings());
        if (findings.stream().noneMatch(HiveTableDriftCheck::blocksPartitions)) {
            boolean ownsFiles =
                    findings.stream().map(DriftFinding::kind).anyMatch(HiveTableDriftCheck.OWNS_FILES::equals);
            findings.addAll(partitionDrift(ownsFiles ? HiveTableDriftCheck.keepFilesFirst(table) : ""));
        }
        return findings;
    }

    /** {@code beforeDrop} is the advice that must precede any advice to drop a partition, so that its files survive. */
    private List<DriftFinding> partitionDrift(String beforeDrop) {
        // List partitions before folders, so that a day added by a stream meanwhile never seems to lack its folder.
        SortedSet<String> registered = new TreeSet<>(partitionNames(""));
        HiveTableFolderListing folder = HiveTableFolderListing.of(table);
        List<DriftFinding> findings = new ArrayList<>();
        List<LocalDate> matched = new ArrayList<>();
        List<LocalDate> unregistered = new ArrayList<>();
        folder.days()
                .forEach(day -> (registered.remove(HistoryFile.partitionName(day)) ? matched : unregistered).add(day));
        for (DayRange range : DayRange.consecutiveRanges(unregistered)) {
            findings.add(table.finding("folder-without-partition", "no partition for dt=" + range, REGISTER));
        }
        for (String stray : folder.strays()) {
            if (!registered.remove(stray)) {
                findings.add(table.finding(
                        "folder-without-partition",
                        "no partition for the stray folder " + Strings.quote(stray) + ", which is not dt=YYYY-MM-DD",
                        "Move its files into a day's folder, or out of history, and remove the folder."));
            }
        }
        if (!folder.looseFiles().isEmpty()) {
            findings.add(table.finding(
                    HiveTableDriftCheck.UNPARTITIONED,
                    "its folder has files of the old layout, outside any day, such as "
                            + Strings.quote(folder.looseFiles().get(0)),
                    "Move them into a day's folder: rebuild reads them where they are, but Hive does not."));
        }
        findings.addAll(withoutFolder(registered, beforeDrop));
        if (!matched.isEmpty()) {
            Stream.of(matched.get(0), matched.get(matched.size() - 1))
                    .distinct()
                    .forEach(day -> checkPartition(day, beforeDrop).ifPresent(findings::add));
        }
        return findings;
    }

    private List<DriftFinding> withoutFolder(Set<String> partitions, String beforeDrop) {
        List<LocalDate> days = new ArrayList<>();
        List<String> others = new ArrayList<>();
        partitions.forEach(name -> HistoryFile.dayOfPartition(name).ifPresentOrElse(days::add, () -> others.add(name)));
        return Stream.concat(
                        DayRange.consecutiveRanges(days).stream().map(range -> "dt=" + range),
                        others.stream().map(Strings::quote))
                .map(name -> table.finding(
                        "partition-without-folder",
                        "no folder for " + name,
                        "If history was lost, restore it. Otherwise, in Hive, run " + beforeDrop + drop("DAY") + "."))
                .toList();
    }

    /**
     * Checks one partition's location and format, which ALTER TABLE leaves unchanged. Each check costs a statement, so
     * only the first and last days are checked.
     */
    private Optional<DriftFinding> checkPartition(LocalDate day, String beforeDrop) {
        Map<String, String> fields =
                fieldsOf(hive.query("DESCRIBE FORMATTED " + table.sqlName() + " " + HiveSqlQuoting.partition(day))
                        .orElse(List.of()));
        String expected = table.location() + "/" + HistoryFile.partitionName(day);
        String subject = "its partition dt=" + day;
        String remedy = "In Hive, run " + beforeDrop + drop(day.toString()) + ", and the same for any others like it. "
                + REGISTER;
        String location = fields.getOrDefault("Location:", expected);
        if (!HiveTableDriftCheck.isSameLocation(location, expected)) {
            return Optional.of(table.finding(
                    HiveTableDriftCheck.WRONG_LOCATION, subject + " is at " + location + ", not " + expected, remedy));
        }
        return Optional.ofNullable(fields.get("InputFormat:"))
                .flatMap(input -> new HiveRowFormat(input, fields.getOrDefault("SerDe Library:", ""), fields)
                        .fault(table.storage()))
                .map(fault -> table.finding(HiveTableDriftCheck.WRONG_FORMAT, subject + " " + fault, remedy));
    }

    private String drop(String day) {
        return "ALTER TABLE " + table.sqlName() + " DROP PARTITION (dt='" + day + "')";
    }

    /** Parses DESCRIBE FORMATTED. A row holds a label and its value, or an empty cell, a property and its value. */
    private static Map<String, String> fieldsOf(List<String> rows) {
        Map<String, String> fields = new HashMap<>();
        for (String row : rows) {
            String[] cells = row.strip().split("\t", 2);
            fields.put(cells[0].strip(), cells.length == 2 ? cells[1].strip() : "");
        }
        return fields;
    }

    private Plan plan(List<LocalDate> present, Predicate<LocalDate> isRegistered, List<String> strays) {
        List<LocalDate> missing = present.stream().filter(isRegistered.negate()).toList();
        return new Plan(table, missing, present.size() - missing.size(), strays);
    }

    private List<String> partitionNames(String filter) {
        return hive.query("SHOW PARTITIONS " + table.sqlName() + filter)
                .orElseThrow(() -> new OpenrecException(table + " has just been dropped."));
    }
}
