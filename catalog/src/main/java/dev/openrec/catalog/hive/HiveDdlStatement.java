package dev.openrec.catalog.hive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One CREATE statement from the files in {@code sql/}, which users can also run with beeline.
 *
 * @param objectName the table or view that the statement creates; empty if it creates the database
 */
record HiveDdlStatement(String objectName, String text) {
    private static final String DATABASE = "`openrec`";
    private static final String LOCATION = "${hivevar:history}";
    private static final Pattern CREATES = Pattern.compile("IF NOT EXISTS " + DATABASE + "\\.?(\\w*)");

    /** All statements, in the order in which they must run. */
    static List<HiveDdlStatement> all() {
        return Stream.of("history-tables.sql", "history-views.sql")
                .flatMap(file ->
                        Stream.of(read(file).replaceAll("(?m)^ *--.*\\R", "").split(";\\R")))
                .map(String::strip)
                .map(text -> new HiveDdlStatement(objectNameIn(text), text))
                .toList();
    }

    private static String objectNameIn(String text) {
        return CREATES.matcher(text).results().findFirst().orElseThrow().group(1);
    }

    boolean isView() {
        return text.startsWith("CREATE VIEW");
    }

    /** Whether the output of DESCRIBE FORMATTED shows this view's query, ignoring spacing, case and quoting. */
    boolean isDescribedBy(List<String> description, String database) {
        String query = text.substring(text.indexOf("SELECT")).replace(DATABASE, HiveSqlQuoting.name(database));
        return normalize(String.join("", description))
                .contains(normalize("Original Query:" + query + "Expanded Query:"));
    }

    String render(String database, String historyLocation) {
        return text.replace(DATABASE, HiveSqlQuoting.name(database))
                .replace(LOCATION, HiveSqlQuoting.escapedLocation(historyLocation));
    }

    private static String normalize(String sql) {
        return sql.replaceAll("[\\s`]", "").toLowerCase(Locale.ROOT);
    }

    private static String read(String file) {
        try (InputStream in = requireNonNull(HiveDdlStatement.class.getResourceAsStream(file))) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
