package dev.openrec.catalog.hive;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.OpenrecException;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.StringJoiner;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;

/** One session with HiveServer2. Its failures come out in words, and without their causes, which may hold secrets. */
final class HiveConnection implements AutoCloseable {
    /** From Hive's {@code ErrorMsg}. */
    private static final Set<Integer> NO_SUCH_TABLE_OR_DATABASE = Set.of(10_001, 10_072);

    private final HiveAddress address;
    private final Connection connection;

    HiveConnection(HiveAddress address) {
        this.address = address;
        silenceDriver(address);
        try {
            // DriverManager looks for drivers only once, and a Flink job manager outlives a job's classes.
            ServiceLoader.load(Driver.class, HiveConnection.class.getClassLoader())
                    .forEach(registered -> {});
            this.connection = DriverManager.getConnection(address.forDriver(), address.login());
        } catch (LinkageError e) {
            throw new OpenrecException("Cannot connect to Hive at " + address
                    + ": an option in its URL needs a library that openrec lacks (" + e.getMessage() + ").");
        } catch (SQLException | RuntimeException e) {
            throw failure("Cannot connect to Hive at " + address, address, e);
        }
    }

    /** The driver logs its URL, secrets and all, and Flink and spark-submit bring their own logging configuration. */
    private static void silenceDriver(HiveAddress address) {
        try {
            Configurator.setLevel("org.apache.hive.jdbc", Level.OFF);
        } catch (NoClassDefFoundError | ClassCastException otherLogging) {
            if (address.leavesSecretInUrl()) {
                throw new OpenrecException(
                        "Cannot connect to Hive at " + address
                                + ": its driver would log a secret from that URL, and this process does not log"
                                + " through Log4j 2, where openrec can turn that off. Leave the secret out of the URL.",
                        otherLogging);
            }
        }
    }

    void execute(String sql) {
        if (query(sql).isEmpty()) {
            throw new OpenrecException("Hive lacks a table that this needs: " + startOf(sql));
        }
    }

    /** Each row as its cells, joined by tabs. Empty if the table or the database does not exist. */
    Optional<List<String>> query(String sql) {
        try {
            Statement statement = connection.createStatement();
            statement.setQueryTimeout((int) address.timeout().toSeconds());
            List<String> rows = statement.execute(sql) ? rowsOf(statement.getResultSet()) : List.of();
            statement.close();
            return Optional.of(rows);
        } catch (SQLException e) {
            if (NO_SUCH_TABLE_OR_DATABASE.contains(e.getErrorCode())) {
                return Optional.empty();
            }
            throw failure("Hive at " + address + " failed on '" + startOf(sql) + "'", address, e);
        }
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException gone) {
            // The failure that broke the connection has been reported.
        }
    }

    private static List<String> rowsOf(ResultSet found) throws SQLException {
        List<String> rows = new ArrayList<>();
        int columns = found.getMetaData().getColumnCount();
        while (found.next()) {
            StringJoiner row = new StringJoiner("\t");
            for (int column = 1; column <= columns; column++) {
                row.add(requireNonNullElse(found.getString(column), ""));
            }
            rows.add(row.toString());
        }
        return rows;
    }

    private static String startOf(String sql) {
        return sql.replaceFirst("(?s)\\s*(\\n|\\(| PARTITION\\b| TBLPROPERTIES).*", "");
    }

    private static OpenrecException failure(String what, HiveAddress address, Exception cause) {
        return new OpenrecException(address.masked(
                String.valueOf(OpenrecException.because(what, cause).getMessage())));
    }
}
