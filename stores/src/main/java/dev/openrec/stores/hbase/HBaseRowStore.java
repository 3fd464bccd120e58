package dev.openrec.stores.hbase;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.OutageException;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.serving.EntityRow;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableExistsException;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;

/** A revision is its cells' timestamp, so HBase itself keeps the later of two writes. */
public final class HBaseRowStore implements RowStore {
    /** HBase allows 32,767, which must also hold the table's name when the client looks a row's region up. */
    public static final int MAX_KEY_BYTES = 32_000;

    private static final byte[] FAMILY = "entity".getBytes(UTF_8);
    private static final byte[] QUALIFIER = "json".getBytes(UTF_8);
    /** By default the client would retry in silence for twenty minutes. */
    private static final Map<String, String> PATIENCE = Map.of(
            HConstants.HBASE_CLIENT_RETRIES_NUMBER,
            "5",
            HConstants.HBASE_CLIENT_OPERATION_TIMEOUT,
            "60000",
            HConstants.HBASE_CLIENT_META_OPERATION_TIMEOUT,
            "20000",
            "zookeeper.recovery.retry",
            "1");

    private final HBaseAddress address;
    private final Connection connection;

    public HBaseRowStore(HBaseAddress address) {
        this.address = address;
        Configuration configuration = HBaseConfiguration.create();
        PATIENCE.forEach(configuration::set);
        configuration.set(HConstants.ZOOKEEPER_QUORUM, address.quorum());
        configuration.set(HConstants.ZOOKEEPER_ZNODE_PARENT, address.znodeParent());
        try {
            connection = ConnectionFactory.createConnection(configuration);
        } catch (IOException e) {
            throw new OutageException("Cannot reach " + address, e);
        }
    }

    /** Fails if HBase cannot be reached. */
    public List<String> missingTables() {
        List<String> missing = new ArrayList<>();
        try (Admin admin = connection.getAdmin()) {
            for (EntityType type : EntityType.ALL) {
                if (!admin.tableExists(TableName.valueOf(address.table(type)))) {
                    missing.add(address.table(type));
                }
            }
        } catch (IOException e) {
            throw new OutageException("Cannot reach " + address, e);
        }
        return missing;
    }

    @Override
    public boolean createMissingTables() {
        List<String> missing = missingTables();
        for (String table : missing) {
            try (Admin admin = connection.getAdmin()) {
                admin.createTable(TableDescriptorBuilder.newBuilder(TableName.valueOf(table))
                        .setColumnFamily(ColumnFamilyDescriptorBuilder.of(FAMILY))
                        .build());
            } catch (TableExistsException raced) {
                // Another job has just created it.
            } catch (IOException e) {
                throw new OutageException("Cannot create the table " + table + " in " + address, e);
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
        byTable.forEach((type, changes) -> {
            try (Table table = connection.getTable(TableName.valueOf(address.table(type)))) {
                table.batch(changes, new Object[changes.size()]);
            } catch (IOException e) {
                throw new OutageException("Cannot write to " + address, e);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new OutageException("Cannot write to " + address, e);
            }
        });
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
}
