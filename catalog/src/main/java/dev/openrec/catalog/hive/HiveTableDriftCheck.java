package dev.openrec.catalog.hive;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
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

/**
 * Compares a table's definition in Hive with the expected one. It parses SHOW CREATE TABLE, because DESCRIBE is slow:
 * it adds up the statistics of every partition.
 */
record HiveTableDriftCheck(HiveStatementRunner hive, HiveTableDefinition table) {
    static final String MISSING = "missing-table";
    static final String WRONG_LOCATION = "wrong-location";
    static final String WRONG_FORMAT = "wrong-format";
    static final String UNPARTITIONED = "unpartitioned";
    static final String MISSING_COLUMNS = "missing-columns";
    static final String OWNS_FILES = "owns-files";
    static final String CREATE = "Run 'openrec catalog " + OptionNameInMessage.CREATE_TABLES + "'.";

    private static final Pattern COLUMN = Pattern.compile("(?m)^ +`([^`]*)` (\\S+?)(?: COMMENT .*|[,)] ?)$");
    private static final Pattern PROPERTY = Pattern.compile("'([\\w.]+)'='([^']*)'");

    /** Whether the finding means that new partitions would show no rows or wrong rows. */
    static boolean blocksPartitions(DriftFinding finding) {
        return !finding.kind().equals(OWNS_FILES) && !finding.kind().equals(MISSING_COLUMNS);
    }

    static void requireUsable(List<DriftFinding> findings) {
        for (DriftFinding finding : findings) {
            if (blocksPartitions(finding)) {
                throw new OpenrecException(
                        "Cannot use " + finding.subject() + ": " + finding.detail() + ". " + finding.remedy());
            }
        }
    }

    /** The advice that precedes a DROP statement for a table whose files Hive would otherwise delete. */
    static String keepFilesFirst(HiveTableDefinition table) {
        return keepFiles(table) + ", and only then ";
    }

    /** Ignores the case of the scheme and host, HDFS's default port, and trailing slashes. */
    static boolean isSameLocation(String first, String second) {
        return normalize(first).equals(normalize(second));
    }

    boolean isMissing() {
        return definition().isEmpty();
    }

    /**
     * The statement that creates the table or adds its missing columns; empty if nothing is missing. Fails if the table
     * is unusable for another reason.
     */
    Optional<String> repairStatement() {
        Optional<String> ddl = definition();
        if (ddl.isEmpty()) {
            return Optional.of("CREATE EXTERNAL TABLE IF NOT EXISTS " + table.sqlName() + " "
                    + HiveSqlQuoting.columns(table.columns())
                    + "\nPARTITIONED BY (" + HiveTableDefinition.DAY_COLUMN + " STRING)\nSTORED AS " + table.storage()
                    + "\nLOCATION '" + HiveSqlQuoting.escapedLocation(table.location()) + "'");
        }
        requireUsable(findingsIn(ddl.get()));
        return Optional.of(columnsMissingFrom(ownColumnsIn(ddl.get())))
                .filter(missing -> !missing.isEmpty())
                .map(missing -> "ALTER TABLE " + table.sqlName() + " ADD COLUMNS " + HiveSqlQuoting.columns(missing)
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

    /** Hive matches Parquet columns by name, so their order does not matter and an extra column does no harm. */
    private Optional<DriftFinding> checkColumns(List<String> columns, String recreate) {
        if (table.storage() == HiveTableDefinition.Storage.TEXTFILE) {
            return columns.equals(table.columns())
                    ? Optional.empty()
                    : Optional.of(table.finding(
                            "wrong-columns", "its columns are " + columns + ", not " + table.columns(), recreate));
        }
        List<String> missing = columnsMissingFrom(columns);
        if (missing.isEmpty()) {
            return Optional.empty();
        }
        Set<String> names = columns.stream().map(HiveSqlQuoting::nameOfColumn).collect(Collectors.toSet());
        for (String column : missing) {
            if (names.contains(HiveSqlQuoting.nameOfColumn(column))) {
                return Optional.of(
                        table.finding("wrong-columns", "a column has the wrong type; expected " + column, recreate));
            }
        }
        return Optional.of(table.finding(MISSING_COLUMNS, "it lacks " + String.join(", ", missing), CREATE));
    }

    private List<DriftFinding> findingsIn(String ddl) {
        if (ddl.startsWith("CREATE VIEW")) {
            return List.of(table.finding(MISSING, "it is a view", "Rename the view. " + CREATE));
        }
        boolean ownsFiles =
                !ddl.startsWith("CREATE EXTERNAL") || ddl.matches("(?is).*'external\\.table\\.purge'='true'.*");
        String recreate = "In Hive, run " + (ownsFiles ? keepFilesFirst(table) : "") + "DROP TABLE " + table.sqlName()
                + ", which keeps the files. " + CREATE;
        List<DriftFinding> findings = new ArrayList<>();
        List<String> partitionColumns = columnsIn(firstGroup(ddl, "\nPARTITIONED BY \\( ?\n((?: [^\n]*\n)*)"));
        checkColumns(ownColumnsIn(ddl), recreate).ifPresent(findings::add);
        if (partitionColumns.isEmpty()) {
            findings.add(table.finding(UNPARTITIONED, "it has the old layout, without partitions", recreate));
        } else if (!partitionColumns.equals(List.of(HiveTableDefinition.DAY_COLUMN + " string"))) {
            findings.add(table.finding(
                    "wrong-columns", "it is partitioned by " + partitionColumns + ", not [dt string]", recreate));
        }
        formatIn(ddl)
                .fault(table.storage())
                .ifPresent(fault -> findings.add(table.finding(WRONG_FORMAT, "it " + fault, recreate)));
        String location = firstGroup(ddl, "\nLOCATION\n +'(.*)'").replaceAll("\\\\(['\";])", "$1");
        if (!isSameLocation(location, table.location())) {
            findings.add(table.finding(
                    WRONG_LOCATION,
                    "it is at " + location + ", not " + table.location(),
                    "If that is Hive's name for the same folder, give its parent in hive.location. Otherwise: "
                            + recreate));
        }
        if (ownsFiles) {
            findings.add(table.finding(
                    OWNS_FILES,
                    "dropping it, or a partition, would delete the files",
                    "In Hive, run " + keepFiles(table) + "."));
        }
        return findings;
    }

    private static String keepFiles(HiveTableDefinition table) {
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

    /** The first group of the first match, or an empty string. */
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
