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

/**
 * A JDBC connection to HiveServer2. Its exceptions have masked messages and no causes, since causes may hold secrets.
 */
final class HiveConnection implements HiveStatementRunner, AutoCloseable {
    /** Error codes from Hive's {@code ErrorMsg} class. */
    private static final Set<Integer> NO_SUCH_TABLE_OR_DATABASE = Set.of(10_001, 10_072);

    private final HiveAddress address;
    private final Connection connection;

    HiveConnection(HiveAddress address) {
        this.address = address;
        silenceDriver(address);
        try {
            // Load the driver explicitly: DriverManager looks for drivers only once, and a Flink job manager outlives a
            // job's class loader.
            ServiceLoader.load(Driver.class, HiveConnection.class.getClassLoader())
                    .forEach(registered -> {});
            this.connection = DriverManager.getConnection(address.forDriver(), address.login());
        } catch (LinkageError e) {
            throw new OpenrecException("Cannot connect to Hive at " + address
                    + ": an option in its URL needs a library that openrec lacks (" + e.getMessage() + ").");
        } catch (SQLException | RuntimeException e) {
            throw failure("Cannot connect to Hive at " + address, e);
        }
    }

    /**
     * Turns off the driver's log, which prints the URL with its secrets. This is done in code because Flink and
     * spark-submit use their own logging configuration.
     */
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

    @Override
    public Optional<List<String>> query(String sql) {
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
            throw failure("Hive at " + address + " failed on '" + HiveStatementRunner.startOf(sql) + "'", e);
        }
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException gone) {
            // The call that broke the connection has already reported its failure.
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

    private OpenrecException failure(String what, Exception cause) {
        return new OpenrecException(address.masked(
                String.valueOf(OpenrecException.because(what, cause).getMessage())));
    }
}
