package dev.openrec.catalog.hive;

import dev.openrec.core.OpenrecException;
import java.util.List;
import java.util.Optional;

/** Runs SQL statements in Hive. */
interface HiveStatementRunner {
    /** Returns each row with its cells joined by tabs; empty if the table or the database does not exist. */
    Optional<List<String>> query(String sql);

    default void execute(String sql) {
        if (query(sql).isEmpty()) {
            throw new OpenrecException("Hive lacks the table or database for the statement: " + startOf(sql));
        }
    }

    /** Shortens a statement for an error message. */
    static String startOf(String sql) {
        return sql.replaceFirst("(?s)\\s*(\\n|\\(| PARTITION\\b| TBLPROPERTIES).*", "");
    }
}
