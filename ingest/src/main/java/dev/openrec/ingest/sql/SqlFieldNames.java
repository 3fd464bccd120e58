package dev.openrec.ingest.sql;

import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the paths of fields in SQL text. This class does not load Calcite. */
public final class SqlFieldNames {
    private static final String NAME = "(?:[\\p{L}_][\\p{L}\\p{N}_$]*+|`[^`]*+`)";
    private static final String PATH = NAME + "(?:\\." + NAME + "|\\[\\d++]|\\['[^']*+'])*+";
    private static final Pattern WHOLE_PATH = Pattern.compile(PATH);

    /** Strings and numbers are matched too, so that no path is found inside one. */
    private static final Pattern TOKEN =
            Pattern.compile("'[^']*+'|\\d[\\w.]*+|(?<path>" + PATH + ")(?<call>\\s*+\\()?");

    /** Every other word is a field, also one that SQL reserves, such as {@code user}, {@code value} or {@code timestamp}. */
    private static final Set<String> KEYWORDS = Set.of(
            ("AND OR NOT IN IS NULL TRUE FALSE CASE WHEN THEN ELSE END LIKE ILIKE RLIKE ESCAPE BETWEEN DISTINCT AS FROM FOR BOTH LEADING TRAILING SELECT"
                            + " VARCHAR CHAR BOOLEAN INT INTEGER BIGINT DECIMAL NUMERIC DOUBLE FLOAT")
                    .split(" "));

    private static final Pattern CLOCK_OR_SESSION =
            Pattern.compile("(?i)current_(date|time|timestamp|user)|localtime(stamp)?|sysdate");

    private SqlFieldNames() {}

    /** Whether the expression is only the path of a field. */
    public static boolean isPath(String sql) {
        return WHOLE_PATH.matcher(sql).matches()
                && !isKeyword(sql)
                && !CLOCK_OR_SESSION.matcher(sql).matches();
    }

    /** Returns the SQL with each path as one quoted identifier, and adds the paths to the set. */
    static String quotePaths(String sql, Set<String> paths) throws SqlMistakeException {
        StringBuilder quoted = new StringBuilder();
        Matcher token = TOKEN.matcher(sql);
        while (token.find()) {
            String path = token.group("path");
            if (path != null && CLOCK_OR_SESSION.matcher(path).matches()) {
                throw notRepeatable(path);
            }
            if (path != null && token.group("call") == null && !isKeyword(path)) {
                paths.add(path);
                token.appendReplacement(quoted, Matcher.quoteReplacement("`" + path.replace("`", "``") + "`"));
            }
        }
        return token.appendTail(quoted).toString();
    }

    static SqlMistakeException notRepeatable(String function) {
        return new SqlMistakeException(
                function + " is not allowed, since a record must give the same message whenever it is read");
    }

    private static boolean isKeyword(String word) {
        return KEYWORDS.contains(word.toUpperCase(Locale.ROOT));
    }
}
