package dev.openrec.serving.hbase;

import dev.openrec.core.OutageException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AsyncAdmin;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;

/**
 * One connection to HBase, which translates failures into {@link OutageException}s. It uses the asynchronous
 * client, because the blocking client prints a stack trace and waits out its whole timeout when HBase is down.
 */
public final class HBaseConnection implements AutoCloseable {
    private final HBaseAddress address;
    private final Duration timeout;
    private final AsyncConnection client;

    /** {@code timeout} limits each call, the client's own retries included. */
    public HBaseConnection(HBaseAddress address, Duration timeout) {
        this.address = address;
        this.timeout = timeout;
        Configuration configuration = HBaseConfiguration.create();
        configuration.setInt("zookeeper.recovery.retry", 1);
        configuration.set(HConstants.ZOOKEEPER_QUORUM, address.quorum());
        configuration.set(HConstants.ZOOKEEPER_ZNODE_PARENT, address.znodeParent());
        client = await("Cannot reach", ConnectionFactory.createAsyncConnection(configuration));
    }

    public boolean tableExists(String table) {
        return await("Cannot reach", client.getAdmin().tableExists(TableName.valueOf(table)));
    }

    /** {@code splits} holds the first row key of each region except the first. */
    public void createTable(String table, byte[] family, byte[]... splits) {
        TableDescriptor descriptor = TableDescriptorBuilder.newBuilder(TableName.valueOf(table))
                .setColumnFamily(ColumnFamilyDescriptorBuilder.of(family))
                .build();
        AsyncAdmin admin = client.getAdmin();
        try {
            await(
                    "Cannot create the table " + table + " in",
                    splits.length == 0 ? admin.createTable(descriptor) : admin.createTable(descriptor, splits));
        } catch (OutageException e) {
            // Another job may have just created the table.
            if (!tableExists(table)) {
                throw e;
            }
        }
    }

    /** Applies the changes, in one request for each region server. */
    public void write(String table, List<? extends Row> changes) {
        await("Cannot write to", client.getTable(TableName.valueOf(table)).batchAll(changes));
    }

    /** The scan must have a limit. */
    public List<Result> read(String table, Scan scan) {
        return await("Cannot read", client.getTable(TableName.valueOf(table)).scanAll(scan));
    }

    @Override
    public void close() {
        try {
            client.close();
        } catch (IOException broken) {
            // Nothing is lost: every write has already succeeded or thrown.
        }
    }

    private <T> T await(String failurePrefix, CompletableFuture<T> answer) {
        try {
            return answer.orTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS).join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof TimeoutException
                    ? new OutageException(failurePrefix + " " + address + ": it does not answer")
                    : new OutageException(failurePrefix + " " + address, e);
        }
    }
}
