package dev.openrec.catalog.hive;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.UsageException;
import dev.openrec.core.message.Strings;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The only ways in which a user's text reaches a statement. */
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

    /** What goes between quotes. Escapes also keep the server from filling in its variables, such as its environment. */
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
        return "PARTITION (" + HiveTable.DAY_COLUMN + " = '" + day + "')";
    }

    /** In brackets. Each is given as its name and type. */
    static String columns(List<String> columns) {
        return columns.stream()
                .map(column -> name(nameOfColumn(column)) + column.substring(column.indexOf(' ')))
                .collect(Collectors.joining(", ", "(", ")"));
    }

    static String nameOfColumn(String column) {
        return column.substring(0, column.lastIndexOf(' '));
    }
}
