package dev.openrec.serving.hbase;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.serving.HBaseEntityRow;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Row;

/**
 * Writes entities to HBase. The revision becomes the cell's timestamp, so HBase itself keeps the later of two
 * writes.
 */
public final class HBaseClientEntityTables implements HBaseEntityTables {
    /**
     * Below HBase's limit of 32,767, because the client adds the table's name to a key when it looks up the key's
     * region.
     */
    public static final int MAX_KEY_BYTES = 32_000;

    private static final byte[] FAMILY = "entity".getBytes(UTF_8);
    private static final byte[] QUALIFIER = "json".getBytes(UTF_8);

    private final HBaseAddress address;
    private final HBaseConnection connection;

    /** {@code timeout} limits each call, the client's own retries included. */
    public HBaseClientEntityTables(HBaseAddress address, Duration timeout) {
        this.address = address;
        this.connection = new HBaseConnection(address, timeout);
    }

    /** Fails if HBase cannot be reached. */
    public List<String> missingTables() {
        return EntityType.ALL.stream()
                .map(address::table)
                .filter(table -> !connection.tableExists(table))
                .toList();
    }

    @Override
    public boolean createMissingTables() {
        List<String> missing = missingTables();
        missing.forEach(table -> connection.createTable(table, FAMILY));
        return !missing.isEmpty();
    }

    @Override
    public int write(List<HBaseEntityRow> rows, long revision) {
        Map<EntityType, List<Row>> byTable = new EnumMap<>(EntityType.class);
        int skipped = 0;
        for (HBaseEntityRow row : rows) {
            byte[] key = row.key().getBytes(UTF_8);
            if (key.length > MAX_KEY_BYTES) {
                skipped++;
                continue;
            }
            Row change = row.json() == null
                    ? new Delete(key, revision)
                    : new Put(key, revision).addColumn(FAMILY, QUALIFIER, row.json());
            byTable.computeIfAbsent(row.type(), type -> new ArrayList<>()).add(change);
        }
        byTable.forEach((type, changes) -> connection.write(address.table(type), changes));
        return skipped;
    }

    @Override
    public void close() {
        connection.close();
    }
}
