package dev.openrec.recall.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.Digests;
import dev.openrec.serving.hbase.HBaseAddress;
import dev.openrec.serving.hbase.HBaseConnection;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Row;

/** Writes users' recommendations to HBase. Row keys start with a hash of the user id, to spread load over regions. */
public final class HBaseRecommendationTable implements RecommendationRowStore {
    private static final byte[] FAMILY = "rec".getBytes(UTF_8);
    private static final byte[] QUALIFIER = "items".getBytes(UTF_8);
    private static final int REGIONS = 8;
    private static final int SALTS = 256;

    /** A larger value deletes the row instead. HBase's default limit for a cell is 10 MiB. */
    private static final int MAX_CELL_BYTES = 8 << 20;

    private final String table;
    private final HBaseConnection connection;
    private final Duration timeToLive;

    /** HBase expires a row that has not been written for {@code timeToLive}. */
    public HBaseRecommendationTable(HBaseAddress address, Duration timeout, Duration timeToLive) {
        this.table = nameIn(address);
        this.connection = new HBaseConnection(address, timeout);
        this.timeToLive = timeToLive;
    }

    public static String nameIn(HBaseAddress address) {
        return address.tablePrefix() + "recs";
    }

    public static String userIdIn(String rowKey) {
        return rowKey.substring(rowKey.indexOf(':') + 1);
    }

    /** The table's name if the table does not exist yet; otherwise an empty list. */
    public List<String> missingTables() {
        return connection.tableExists(table) ? List.of() : List.of(table);
    }

    @Override
    public void createIfMissing() {
        byte[][] splits = IntStream.range(1, REGIONS)
                .mapToObj(region -> HexFormat.of()
                        .toHexDigits((byte) (region * SALTS / REGIONS))
                        .getBytes(UTF_8))
                .toArray(byte[][]::new);
        missingTables().forEach(missing -> connection.createTable(missing, FAMILY, splits));
    }

    @Override
    public void write(List<UserRow> rows, long revision) {
        connection.write(table, rows.stream().map(row -> change(row, revision)).toList());
    }

    @Override
    public void close() {
        connection.close();
    }

    private Row change(UserRow row, long revision) {
        byte salt = Digests.md5().digest(row.userId().getBytes(UTF_8))[0];
        byte[] key = (HexFormat.of().toHexDigits(salt) + ":" + row.userId()).getBytes(UTF_8);
        return row.json() == null || row.json().length > MAX_CELL_BYTES
                ? new Delete(key, revision)
                : new Put(key, revision)
                        .addColumn(FAMILY, QUALIFIER, row.json())
                        .setTTL(timeToLive.toMillis());
    }
}
