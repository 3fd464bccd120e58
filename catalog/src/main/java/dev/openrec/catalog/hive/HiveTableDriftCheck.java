package dev.openrec.catalog.hive;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.catalog.DriftFinding;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Holds a table's definition against its description. DESCRIBE would add up the statistics of every partition. */
record HiveTableDriftCheck(HiveConnection hive, HiveTable table) {
    static final String MISSING = "missing-table";
    static final String WRONG_LOCATION = "wrong-location";
    static final String WRONG_FORMAT = "wrong-format";
    static final String UNPARTITIONED = "unpartitioned";
    static final String MISSING_COLUMNS = "missing-columns";
    static final String OWNS_FILES = "owns-files";
    static final String CREATE = "Run 'openrec catalog --create-tables'.";

    private static final Pattern COLUMN = Pattern.compile("(?m)^ +`([^`]*)` (\\S+?)(?: COMMENT .*|[,)] ?)$");
    private static final Pattern PROPERTY = Pattern.compile("'([\\w.]+)'='([^']*)'");

    /** Whether partitions added to the table would show nothing, or the wrong thing. */
    static boolean blocksPartitions(DriftFinding finding) {
        return !finding.kind().equals(OWNS_FILES) && !finding.kind().equals(MISSING_COLUMNS);
    }

    static void requireUsable(List<DriftFinding> findings) {
        findings.stream()
                .filter(HiveTableDriftCheck::blocksPartitions)
                .findFirst()
                .ifPresent(finding -> {
                    throw new OpenrecException(
                            "Cannot use " + finding.subject() + ": " + finding.detail() + ". " + finding.remedy());
                });
    }

    /** What to run in place of a statement that drops the table or a partition, so that the files stay. */
    static String keepingFiles(HiveTable table, boolean ownsFiles, String drop) {
        return ownsFiles ? keepFiles(table) + ", and only then " + drop : drop;
    }

    /** Whatever the spelling of their scheme, host, default port or last slash. */
    static boolean isSameLocation(String first, String second) {
        return normalize(first).equals(normalize(second));
    }

    boolean isMissing() {
        return definition().isEmpty();
    }

    /** Creates the table, or the columns that it lacks. Empty if it has them; a failure if it has another fault. */
    Optional<String> repairStatement() {
        Optional<String> ddl = definition();
        if (ddl.isEmpty()) {
            return Optional.of("CREATE EXTERNAL TABLE IF NOT EXISTS " + table.sqlName() + " "
                    + HiveSqlQuoting.columns(table.columns())
                    + "\nPARTITIONED BY (" + HiveTable.DAY_COLUMN + " STRING)\nSTORED AS " + table.storage()
                    + "\nLOCATION '" + HiveSqlQuoting.escapedLocation(table.location()) + "'");
        }
        requireUsable(findingsIn(ddl.get()));
        return Optional.of(columnsMissingFrom(ownColumnsIn(ddl.get())))
                .filter(lacked -> !lacked.isEmpty())
                .map(lacked -> "ALTER TABLE " + table.sqlName() + " ADD COLUMNS " + HiveSqlQuoting.columns(lacked)
                        + " CASCADE");
    }

    List<DriftFinding> findings() {
        return definition()
                .map(this::findingsIn)
                .orElseGet(() -> List.of(table.finding(MISSING, "there is no such table", CREATE)));
    }

    private Optional<String> definition() {
        return hive.query("SHOW CREATE TABLE " + table.sqlName()).map(lines -> String.join("\n", lines));
    }

    private List<String> columnsMissingFrom(List<String> columns) {
        return table.columns().stream()
                .filter(column -> !columns.contains(column))
                .toList();
    }

    /** Parquet's columns are found by name, so they may be in any order, and one that has been dropped does no harm. */
    private Optional<DriftFinding> faultIn(List<String> columns, String remake) {
        if (table.storage() == HiveTable.Storage.TEXTFILE) {
            return columns.equals(table.columns())
                    ? Optional.empty()
                    : Optional.of(table.finding(
                            "wrong-columns", "its columns are " + columns + ", not " + table.columns(), remake));
        }
        List<String> lacked = columnsMissingFrom(columns);
        if (lacked.isEmpty()) {
            return Optional.empty();
        }
        Set<String> names = columns.stream().map(HiveSqlQuoting::nameOfColumn).collect(Collectors.toSet());
        return Optional.of(lacked.stream()
                .filter(column -> names.contains(HiveSqlQuoting.nameOfColumn(column)))
                .findFirst()
                .map(column -> table.finding("wrong-columns", "it has another type than in " + column, remake))
                .orElseGet(() -> table.finding(MISSING_COLUMNS, "it lacks " + String.join(", ", lacked), CREATE)));
    }

    private List<DriftFinding> findingsIn(String ddl) {
        if (ddl.startsWith("CREATE VIEW")) {
            return List.of(table.finding(MISSING, "it is a view", "Rename the view. " + CREATE));
        }
        boolean ownsFiles =
                !ddl.startsWith("CREATE EXTERNAL") || ddl.matches("(?is).*'external\\.table\\.purge'='true'.*");
        String remake = "In Hive, run " + keepingFiles(table, ownsFiles, "DROP TABLE " + table.sqlName())
                + ", which keeps the files. " + CREATE;
        List<DriftFinding> findings = new ArrayList<>();
        List<String> partitionColumns = columnsIn(firstGroup(ddl, "\nPARTITIONED BY \\( ?\n((?: [^\n]*\n)*)"));
        faultIn(ownColumnsIn(ddl), remake).ifPresent(findings::add);
        if (partitionColumns.isEmpty()) {
            findings.add(table.finding(UNPARTITIONED, "it has the old layout, without partitions", remake));
        } else if (!partitionColumns.equals(List.of(HiveTable.DAY_COLUMN + " string"))) {
            findings.add(table.finding(
                    "wrong-columns", "it is partitioned by " + partitionColumns + ", not [dt string]", remake));
        }
        formatIn(ddl)
                .fault(table.storage())
                .ifPresent(fault -> findings.add(table.finding(WRONG_FORMAT, "it " + fault, remake)));
        String location = firstGroup(ddl, "\nLOCATION\n +'(.*)'").replaceAll("\\\\(['\";])", "$1");
        if (!isSameLocation(location, table.location())) {
            findings.add(table.finding(
                    WRONG_LOCATION,
                    "it is at " + location + ", not " + table.location(),
                    "If that is Hive's name for the same folder, give its parent in hive.location. Otherwise: "
                            + remake));
        }
        if (ownsFiles) {
            findings.add(table.finding(
                    OWNS_FILES,
                    "dropping it, or a partition, would delete the files",
                    "In Hive, run " + keepFiles(table) + "."));
        }
        return findings;
    }

    private static String keepFiles(HiveTable table) {
        return "ALTER TABLE " + table.sqlName()
                + " SET TBLPROPERTIES ('EXTERNAL'='TRUE', 'external.table.purge'='false')";
    }

    private static HiveRowFormat formatIn(String ddl) {
        Map<String, String> properties = new HashMap<>();
        PROPERTY.matcher(ddl).results().forEach(found -> properties.put(found.group(1), found.group(2)));
        return new HiveRowFormat(
                firstGroup(ddl, "\nSTORED (?:AS INPUTFORMAT|BY) ?\n +'(.*)'"),
                firstGroup(ddl, "\nROW FORMAT SERDE ?\n +'(.*)'"),
                properties);
    }

    private static List<String> ownColumnsIn(String ddl) {
        return columnsIn(firstGroup(ddl, "\\A[^\n]*\n((?: [^\n]*\n)*)"));
    }

    private static List<String> columnsIn(String lines) {
        return COLUMN.matcher(lines)
                .results()
                .map(column -> column.group(1) + " " + column.group(2))
                .toList();
    }

    /** The pattern's group, or nothing. */
    private static String firstGroup(String ddl, String pattern) {
        Matcher found = Pattern.compile(pattern).matcher(ddl);
        return found.find() ? found.group(1) : "";
    }

    private static String normalize(String location) {
        Matcher parts =
                Pattern.compile("(?s)([\\w+.-]+:)?(?://([^/]*))?(.*?)/*").matcher(location);
        if (!parts.matches()) {
            return location;
        }
        String server = requireNonNullElse(parts.group(1), "") + requireNonNullElse(parts.group(2), "");
        return server.toLowerCase(Locale.ROOT).replaceFirst("^(hdfs:.*):8020$", "$1") + parts.group(3);
    }
}
