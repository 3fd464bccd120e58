package dev.openrec.testkit;

import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A real HiveServer2 on loopback, with an embedded metastore. Tests share it, each using its own database. */
public final class HiveServer {
    private static @Nullable HiveServer shared;

    private final ServerJvm jvm = new ServerJvm("hive");
    private final int port = FreePorts.free();
    private final AtomicInteger names = new AtomicInteger();

    private HiveServer() throws IOException, InterruptedException {
        jvm.writeSite("hive-site.xml", "", """
                javax.jdo.option.ConnectionURL=jdbc:derby:memory:metastore;create=true
                datanucleus.schema.autoCreateAll=true
                hadoop.tmp.dir=%1$s/tmp
                mapreduce.jobtracker.staging.root.dir=%1$s/staging
                hive.metastore.schema.verification=false
                hive.metastore.event.db.notification.api.auth=false
                hive.metastore.warehouse.dir=%1$s/warehouse
                hive.exec.scratchdir=%1$s/scratch
                hive.exec.local.scratchdir=%1$s/local
                hive.exec.submit.local.task.via.child=false
                hive.exec.counters.pull.interval=50
                hive.execution.engine=mr
                hive.notification.event.poll.interval=0
                hive.scheduled.queries.executor.enabled=false
                hive.server2.thrift.bind.host=127.0.0.1
                hive.server2.thrift.port=%2$s
                hive.server2.webui.port=-1
                hive.server2.enable.doAs=false
                hive.server2.logging.operation.enabled=false
                hive.server2.tez.initialize.default.sessions=false
                hive.server2.materializedviews.registry.impl=DUMMY
                hive.server2.max.start.attempts=1
                """.formatted(jvm.folder(), port));
        Files.writeString(jvm.folder().resolve("hive-log4j2.properties"), """
                rootLogger.level=INFO
                rootLogger.appenderRef.out.ref=out
                appender.out.type=Console
                appender.out.name=out
                """);
        jvm.start("Starting ThriftBinaryCLIService on port", "org.apache.hive.service.server.HiveServer2");
    }

    public static synchronized HiveServer shared() throws IOException, InterruptedException {
        if (shared == null) {
            shared = new HiveServer();
        }
        return shared;
    }

    public int port() {
        return port;
    }

    public String url() {
        return "jdbc:hive2://127.0.0.1:" + port;
    }

    /** Returns an unused database name. */
    public String newDatabase() {
        return "test" + names.incrementAndGet();
    }

    /** The rows that a statement gives, if any, with each cell as text. The caller's classpath supplies the driver. */
    public List<List<@Nullable String>> run(String sql) {
        try (Connection connection = DriverManager.getConnection(url());
                Statement statement = connection.createStatement()) {
            List<List<@Nullable String>> rows = new ArrayList<>();
            if (statement.execute(sql)) {
                for (ResultSet found = statement.getResultSet(); found.next(); ) {
                    List<@Nullable String> row = new ArrayList<>();
                    for (int column = 1; column <= found.getMetaData().getColumnCount(); column++) {
                        row.add(found.getString(column));
                    }
                    rows.add(row);
                }
            }
            return rows;
        } catch (SQLException e) {
            throw new AssertionError(sql, e);
        }
    }
}
