package dev.openrec.catalog.hive;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.UsageException;
import dev.openrec.core.message.Strings;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Validates and quotes values for Hive's SQL. A user's text must reach a statement only through this class. */
final class HiveSqlQuoting {
    private HiveSqlQuoting() {}

    static String name(String name) {
        if (!name.matches("\\w{1,128}")) {
            throw new UsageException(
                    "A name in Hive takes only letters, digits and _, unlike " + Strings.quote(name) + ".");
        }
        return "`" + name + "`";
    }

    static String name(String database, String table) {
        return name(database) + "." + name(table);
    }

    /** Escapes a location for use between quotes. Escaping also stops Hive from substituting its own variables. */
    static String escapedLocation(String location) {
        if (Pattern.compile("[\\p{Cc}*?\\[\\]{}\\\\]").matcher(location).find()) {
            throw new OpenrecException("Hive and Spark would read " + location + " as a pattern, or not at all. Use a"
                    + " folder without *?[]{}\\ or control characters, or name a link to it in hive.location.");
        }
        return Pattern.compile("[^\\w/:.=-]")
                .matcher(location)
                .replaceAll(match -> match.group()
                        .chars()
                        .mapToObj(unit -> "\\\\u" + HexFormat.of().toHexDigits((char) unit))
                        .collect(Collectors.joining()));
    }

    static String partition(LocalDate day) {
        return "PARTITION (" + HiveTableDefinition.DAY_COLUMN + " = '" + day + "')";
    }

    /** Formats a column list in parentheses. Each column is given as its name, a space and its type. */
    static String columns(List<String> columns) {
        return columns.stream()
                .map(column -> name(nameOfColumn(column)) + column.substring(column.indexOf(' ')))
                .collect(Collectors.joining(", ", "(", ")"));
    }

    static String nameOfColumn(String column) {
        return column.substring(0, column.lastIndexOf(' '));
    }
}
