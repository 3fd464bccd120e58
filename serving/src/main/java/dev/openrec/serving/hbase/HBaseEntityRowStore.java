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

/** A revision is its cells' timestamp, so HBase itself keeps the later of two writes. */
public final class HBaseEntityRowStore implements EntityRowStore {
    /** HBase allows 32,767, which must also hold the table's name when the client looks a row's region up. */
    public static final int MAX_KEY_BYTES = 32_000;

    private static final byte[] FAMILY = "entity".getBytes(UTF_8);
    private static final byte[] QUALIFIER = "json".getBytes(UTF_8);

    private final HBaseAddress address;
    private final HBaseConnection link;

    /** {@code patience} limits each call, the client's own retries included. */
    public HBaseEntityRowStore(HBaseAddress address, Duration patience) {
        this.address = address;
        this.link = new HBaseConnection(address, patience);
    }

    /** Fails if HBase cannot be reached. */
    public List<String> missingTables() {
        return EntityType.ALL.stream()
                .map(address::table)
                .filter(table -> !link.tableExists(table))
                .toList();
    }

    @Override
    public boolean createMissingTables() {
        List<String> missing = missingTables();
        missing.forEach(table -> link.createTable(table, FAMILY));
        return !missing.isEmpty();
    }

    @Override
    public int write(List<HBaseEntityRow> rows, long revision) {
        Map<EntityType, List<Row>> byTable = new EnumMap<>(EntityType.class);
        int leftOut = 0;
        for (HBaseEntityRow row : rows) {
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
        byTable.forEach((type, changes) -> link.write(address.table(type), changes));
        return leftOut;
    }

    @Override
    public void close() {
        link.close();
    }
}
