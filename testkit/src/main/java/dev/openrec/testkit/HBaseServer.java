package dev.openrec.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.StreamSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.jspecify.annotations.Nullable;

/** A real HBase on loopback: ZooKeeper, master and region server in one JVM. Tests share it. */
public final class HBaseServer {
    private static @Nullable HBaseServer shared;

    private final ServerJvm jvm = new ServerJvm("hbase");
    private final int zooKeeperPort = FreePorts.free();
    private final AtomicInteger names = new AtomicInteger();

    private HBaseServer() throws IOException, InterruptedException {
        jvm.writeSite("hbase-site.xml", "hbase.", """
        cluster.distributed=false
        rootdir=%1$sroot
        tmp.dir=%2$s/tmp
        wal.provider=filesystem
        unsafe.stream.capability.enforce=false
        zookeeper.quorum=127.0.0.1
        zookeeper.property.clientPort=%3$s
        master.port=%4$s
        regionserver.port=%5$s
        master.info.port=-1
        regionserver.info.port=-1
        master.ipc.address=127.0.0.1
        regionserver.ipc.address=127.0.0.1
        master.hostname=localhost
        unsafe.regionserver.hostname=localhost
        master.wait.on.regionservers.timeout=500
        """.formatted(
                        jvm.folder().toUri(), jvm.folder(), zooKeeperPort, FreePorts.free(), FreePorts.free()));
        Files.writeString(jvm.folder().resolve("log4j.properties"), """
                log4j.rootLogger=INFO,out
                log4j.appender.out=org.apache.log4j.ConsoleAppender
                log4j.appender.out.layout=org.apache.log4j.SimpleLayout
                """);
        start();
    }

    public static synchronized HBaseServer shared() throws IOException, InterruptedException {
        if (shared == null) {
            shared = new HBaseServer();
        }
        return shared;
    }

    public String quorum() {
        return "127.0.0.1:" + zooKeeperPort;
    }

    /** Returns an unused table prefix. */
    public String newPrefix() {
        return "t" + names.incrementAndGet() + "_";
    }

    /** Sets the variables that point openrec at new HBase tables, and returns the tables' prefix. */
    public String newTablesIn(Map<String, String> environment) {
        String prefix = newPrefix();
        environment.putAll(Map.of(
                "OPENREC_HBASE_ENABLED",
                "true",
                "OPENREC_HBASE_ZOOKEEPER_QUORUM",
                quorum(),
                "OPENREC_HBASE_TABLE_PREFIX",
                prefix));
        return prefix;
    }

    /** The {@code entity:json} of each row. */
    public Map<String, String> rows(String table) throws IOException {
        Map<String, String> rows = new TreeMap<>();
        cells(table).forEach((key, cells) -> rows.put(key, requireNonNull(cells.get("entity:json"))));
        return rows;
    }

    /** Returns the table's values by row key, and then by {@code family:qualifier}. */
    public Map<String, Map<String, String>> cells(String table) throws IOException {
        Map<String, Map<String, String>> rows = new TreeMap<>();
        try (Connection connection = connect();
                ResultScanner scanner =
                        connection.getTable(TableName.valueOf(table)).getScanner(new Scan())) {
            scanner.forEach(row -> row.listCells()
                    .forEach(cell -> rows.computeIfAbsent(new String(row.getRow(), UTF_8), key -> new TreeMap<>())
                            .put(
                                    new String(CellUtil.cloneFamily(cell), UTF_8) + ":"
                                            + new String(CellUtil.cloneQualifier(cell), UTF_8),
                                    new String(CellUtil.cloneValue(cell), UTF_8))));
        }
        return rows;
    }

    /** Flushes the table, and waits for a major compaction to drop its deleted rows. */
    public void compact(String table) throws Exception {
        try (Connection connection = connect()) {
            TableName name = TableName.valueOf(table);
            connection.getAdmin().flush(name);
            connection.getAdmin().majorCompact(name);
            Await.until(() -> {
                try (ResultScanner raw = connection.getTable(name).getScanner(new Scan().setRaw(true))) {
                    return StreamSupport.stream(raw.spliterator(), false)
                            .flatMap(row -> row.listCells().stream())
                            .noneMatch(CellUtil::isDelete);
                }
            });
        }
    }

    public int regions(String table) throws IOException {
        try (Connection connection = connect()) {
            return connection.getAdmin().getRegions(TableName.valueOf(table)).size();
        }
    }

    /** Shuts the cluster down cleanly, so that it keeps its data. */
    public void stop() throws IOException, InterruptedException {
        try (Connection connection = connect()) {
            connection.getAdmin().shutdown();
        }
        jvm.awaitEnd();
    }

    public void start() throws IOException, InterruptedException {
        jvm.start("Master has completed init", "org.apache.hadoop.hbase.master.HMaster", "start");
    }

    private Connection connect() throws IOException {
        Configuration client = HBaseConfiguration.create();
        client.set(HConstants.ZOOKEEPER_QUORUM, quorum());
        return ConnectionFactory.createConnection(client);
    }
}
