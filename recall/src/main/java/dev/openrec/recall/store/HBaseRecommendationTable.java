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

/** Row keys begin with a hash of the user, which spreads neighbouring ids over the regions. */
public final class HBaseRecommendationTable implements RecommendationTable {
    private static final byte[] FAMILY = "rec".getBytes(UTF_8);
    private static final byte[] QUALIFIER = "items".getBytes(UTF_8);
    private static final int REGIONS = 8;
    private static final int SALTS = 256;

    /** Below HBase's default limit for a cell, 10 MiB. */
    private static final int MAX_CELL_BYTES = 8 << 20;

    private final String table;
    private final HBaseConnection link;
    private final Duration timeToLive;

    /** A row that nothing has overwritten or removed for {@code longestLife} goes by itself. */
    public HBaseRecommendationTable(HBaseAddress address, Duration patience, Duration longestLife) {
        this.table = address.recommendations();
        this.link = new HBaseConnection(address, patience);
        this.timeToLive = longestLife;
    }

    /** Its name, if it has yet to be created. */
    public List<String> missingTables() {
        return link.tableExists(table) ? List.of() : List.of(table);
    }

    @Override
    public void createIfMissing() {
        byte[][] splits = IntStream.range(1, REGIONS)
                .mapToObj(region -> HexFormat.of()
                        .toHexDigits((byte) (region * SALTS / REGIONS))
                        .getBytes(UTF_8))
                .toArray(byte[][]::new);
        missingTables().forEach(missing -> link.createTable(missing, FAMILY, splits));
    }

    @Override
    public void write(List<UserRow> rows, long revision) {
        link.write(table, rows.stream().map(row -> change(row, revision)).toList());
    }

    @Override
    public void close() {
        link.close();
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
