package dev.openrec.stores.hbase;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.OutageException;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.serving.EntityRow;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;

/**
 * A revision is its cells' timestamp, so HBase itself keeps the later of two writes. The client is the asynchronous
 * one: when HBase is away, the other prints a stack trace and sits out its whole timeout.
 */
public final class HBaseRowStore implements RowStore {
    /** HBase allows 32,767, which must also hold the table's name when the client looks a row's region up. */
    public static final int MAX_KEY_BYTES = 32_000;

    private static final byte[] FAMILY = "entity".getBytes(UTF_8);
    private static final byte[] QUALIFIER = "json".getBytes(UTF_8);

    private final HBaseAddress address;
    private final Duration patience;
    private final AsyncConnection connection;

    /** {@code patience} limits each call, the client's own retries included. */
    public HBaseRowStore(HBaseAddress address, Duration patience) {
        this.address = address;
        this.patience = patience;
        Configuration configuration = HBaseConfiguration.create();
        configuration.setInt("zookeeper.recovery.retry", 1);
        configuration.set(HConstants.ZOOKEEPER_QUORUM, address.quorum());
        configuration.set(HConstants.ZOOKEEPER_ZNODE_PARENT, address.znodeParent());
        connection = await("Cannot reach", ConnectionFactory.createAsyncConnection(configuration));
    }

    /** Fails if HBase cannot be reached. */
    public List<String> missingTables() {
        return EntityType.ALL.stream()
                .map(address::table)
                .filter(table -> !await("Cannot reach", connection.getAdmin().tableExists(TableName.valueOf(table))))
                .toList();
    }

    @Override
    public boolean createMissingTables() {
        List<String> missing = missingTables();
        for (String table : missing) {
            try {
                await(
                        "Cannot create the table " + table + " in",
                        connection
                                .getAdmin()
                                .createTable(TableDescriptorBuilder.newBuilder(TableName.valueOf(table))
                                        .setColumnFamily(ColumnFamilyDescriptorBuilder.of(FAMILY))
                                        .build()));
            } catch (OutageException e) {
                // Another job may have just created it.
                if (missingTables().contains(table)) {
                    throw e;
                }
            }
        }
        return !missing.isEmpty();
    }

    @Override
    public int write(List<EntityRow> rows, long revision) {
        Map<EntityType, List<Row>> byTable = new EnumMap<>(EntityType.class);
        int leftOut = 0;
        for (EntityRow row : rows) {
            byte[] key = row.key().getBytes(UTF_8);
            if (key.length > MAX_KEY_BYTES) {
                leftOut++;
                continue;
            }
            byTable.computeIfAbsent(row.type(), type -> new ArrayList<>())
                    .add(
                            row.json() == null
                                    ? new Delete(key, revision)
                                    : new Put(key, revision).addColumn(FAMILY, QUALIFIER, row.json()));
        }
        byTable.forEach((type, changes) -> await(
                "Cannot write to",
                connection.getTable(TableName.valueOf(address.table(type))).batchAll(changes)));
        return leftOut;
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (IOException broken) {
            // Every write has been answered, or reported as failed.
        }
    }

    private <T> T await(String whatFails, CompletableFuture<T> answer) {
        try {
            return answer.orTimeout(patience.toMillis(), TimeUnit.MILLISECONDS).join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof TimeoutException
                    ? new OutageException(whatFails + " " + address + ": it does not answer")
                    : new OutageException(whatFails + " " + address, e);
        }
    }
}
