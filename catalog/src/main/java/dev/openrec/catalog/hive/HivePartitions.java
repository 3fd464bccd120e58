package dev.openrec.catalog.hive;

import dev.openrec.core.OpenrecException;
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
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A table's partitions, beside its folders. */
public final class HivePartitions {
    /** Up to this many days are looked up one by one, which costs the same however many the table has. */
    private static final int MAX_DAYS_LOOKED_UP_SINGLY = 7;
    /** The metastore adds a statement's partitions in one transaction. */
    private static final int PARTITIONS_PER_STATEMENT = 200;

    private static final String REGISTER = "Run 'openrec catalog --register-partitions'.";

    private final HiveConnection hive;
    private final HiveTable table;

    /**
     * The days that have a folder.
     *
     * @param known how many of them have a partition already
     * @param strays the folders that are not a day's, and get none
     */
    public record Plan(HiveTable table, List<LocalDate> missing, int known, List<String> strays) {}

    HivePartitions(HiveConnection hive, HiveTable table) {
        this.hive = hive;
        this.table = table;
    }

    Plan plan(DayRange days) {
        if (days.count() <= MAX_DAYS_LOOKED_UP_SINGLY) {
            List<LocalDate> present = days.toList().stream()
                    .filter(day -> HiveTableFolderListing.has(table, day))
                    .toList();
            return plan(
                    present, day -> !names(" " + HiveSqlQuoting.partition(day)).isEmpty(), List.of());
        }
        return plan(days, new HashSet<>(names("")));
    }

    Plan planForNewTable(DayRange days) {
        return plan(days, Set.of());
    }

    private Plan plan(DayRange days, Set<String> registered) {
        HiveTableFolderListing folder = HiveTableFolderListing.of(table);
        return plan(
                folder.days().stream().filter(days::contains).toList(),
                day -> registered.contains(HistoryFile.partitionName(day)),
                days.equals(DayRange.ALL) ? folder.strays() : List.of());
    }

    /** Repeating it, or running it beside another, does no harm. */
    void add(List<LocalDate> days, ProgressListener progress) {
        for (int from = 0; from < days.size(); from += PARTITIONS_PER_STATEMENT) {
            int to = Math.min(days.size(), from + PARTITIONS_PER_STATEMENT);
            hive.execute("ALTER TABLE " + table.sqlName() + " ADD IF NOT EXISTS "
                    + days.subList(from, to).stream()
                            .map(HiveSqlQuoting::partition)
                            .collect(Collectors.joining(" ")));
            progress.advance("Registering " + table, to, days.size());
        }
    }

    /** In a table and, unless that stands in the way, in its partitions. */
    static List<DriftFinding> driftOf(HiveConnection hive, HiveTable table) {
        List<DriftFinding> findings = new ArrayList<>(new HiveTableDriftCheck(hive, table).findings());
        if (findings.stream().noneMatch(HiveTableDriftCheck::blocksPartitions)) {
            boolean ownsFiles =
                    findings.stream().map(DriftFinding::kind).anyMatch(HiveTableDriftCheck.OWNS_FILES::equals);
            findings.addAll(new HivePartitions(hive, table).drift(ownsFiles));
        }
        return findings;
    }

    /** {@code ownsFiles} is whether Hive would delete a partition's files with it. */
    private List<DriftFinding> drift(boolean ownsFiles) {
        // In this order, a day that a stream adds meanwhile is never a partition without a folder.
        SortedSet<String> registered = new TreeSet<>(names(""));
        HiveTableFolderListing folder = HiveTableFolderListing.of(table);
        List<DriftFinding> findings = new ArrayList<>();
        List<LocalDate> both = new ArrayList<>();
        List<LocalDate> unregistered = new ArrayList<>();
        folder.days()
                .forEach(day -> (registered.remove(HistoryFile.partitionName(day)) ? both : unregistered).add(day));
        DayRange.consecutiveRanges(unregistered)
                .forEach(run -> findings.add(
                        table.finding("folder-without-partition", "no partition for dt=" + run, REGISTER)));
        folder.strays().stream()
                .filter(stray -> !registered.remove(stray))
                .forEach(stray -> findings.add(table.finding(
                        "folder-without-partition",
                        "no partition for the stray folder " + Strings.quote(stray) + ", which is not dt=YYYY-MM-DD",
                        "Move its files into a day's folder, or out of history, and remove the folder.")));
        if (!folder.looseFiles().isEmpty()) {
            findings.add(table.finding(
                    HiveTableDriftCheck.UNPARTITIONED,
                    "its folder has files of the old layout, outside any day, such as "
                            + Strings.quote(folder.looseFiles().get(0)),
                    "Move them into a day's folder: rebuild reads them where they are, but Hive does not."));
        }
        findings.addAll(withoutFolder(registered, ownsFiles));
        if (!both.isEmpty()) {
            Stream.of(both.get(0), both.get(both.size() - 1))
                    .distinct()
                    .forEach(day -> faultIn(day, ownsFiles).ifPresent(findings::add));
        }
        return findings;
    }

    private List<DriftFinding> withoutFolder(Set<String> partitions, boolean ownsFiles) {
        List<LocalDate> days = new ArrayList<>();
        List<String> others = new ArrayList<>();
        partitions.forEach(name -> HistoryFile.dayOfPartition(name).ifPresentOrElse(days::add, () -> others.add(name)));
        return Stream.concat(
                        DayRange.consecutiveRanges(days).stream().map(run -> "dt=" + run),
                        others.stream().map(Strings::quote))
                .map(name -> table.finding(
                        "partition-without-folder",
                        "no folder for " + name,
                        "If history was lost, restore it. Otherwise, in Hive, run " + drop("DAY", ownsFiles) + "."))
                .toList();
    }

    /** A table that has been altered leaves its partitions as they were. Each takes a statement to ask about. */
    private Optional<DriftFinding> faultIn(LocalDate day, boolean ownsFiles) {
        Map<String, String> fields =
                fieldsOf(hive.query("DESCRIBE FORMATTED " + table.sqlName() + " " + HiveSqlQuoting.partition(day))
                        .orElse(List.of()));
        String expected = table.location() + "/" + HistoryFile.partitionName(day);
        String subject = "its partition dt=" + day;
        String remedy = "In Hive, run " + drop(day.toString(), ownsFiles) + ", and the same for any others like it. "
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

    private String drop(String day, boolean ownsFiles) {
        return HiveTableDriftCheck.keepingFiles(
                table, ownsFiles, "ALTER TABLE " + table.sqlName() + " DROP PARTITION (dt='" + day + "')");
    }

    /** A row has a label and its value or, one cell further in, a property and its value. */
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

    private List<String> names(String which) {
        return hive.query("SHOW PARTITIONS " + table.sqlName() + which)
                .orElseThrow(() -> new OpenrecException(table + " has just been dropped."));
    }
}
