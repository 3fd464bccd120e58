package dev.openrec.recall.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.recall.model.SimilarItems;
import dev.openrec.serving.hbase.HBaseAddress;
import dev.openrec.serving.hbase.HBaseConnection;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;

/**
 * Writes a build's similar items to HBase. All new cells get one timestamp, and {@link #finish} deletes older cells.
 */
final class HBaseSimilarItemsWriter implements AutoCloseable {
    private static final byte[] FAMILY = "sim".getBytes(UTF_8);
    private static final int BATCH_CELLS = 20_000;
    private static final int PAGE_ROWS = 1000;

    /** Long enough for a region to move, because a timeout fails the whole build. */
    private static final Duration TIMEOUT = Duration.ofMinutes(3);

    private final String table;
    private final HBaseConnection connection;
    private final List<Put> batch = new ArrayList<>();
    private int batchCells;
    private long timestamp;
    private long written;

    HBaseSimilarItemsWriter(HBaseAddress address) {
        this.table = address.tablePrefix() + "i2i";
        this.connection = new HBaseConnection(address, TIMEOUT);
    }

    boolean exists() {
        return connection.tableExists(table);
    }

    /**
     * Creates the table if it is missing, and picks a timestamp later than any in the table, even if the clock is
     * behind.
     */
    void begin(Instant now) {
        if (!exists()) {
            connection.createTable(table, FAMILY);
        }
        OptionalLong next = OptionalLong.of(now.toEpochMilli());
        while (next.isPresent()) {
            timestamp = next.getAsLong();
            next = connection.read(table, scanSince(timestamp).setRaw(true).setLimit(1)).stream()
                    .mapToLong(later -> later.rawCells()[0].getTimestamp() + 1)
                    .findFirst();
        }
    }

    /**
     * Writes one item's row, given all its scenes. An item that is similar in several scenes gets its highest score.
     */
    void add(List<SimilarItems> byScene) {
        Map<String, Double> scores = new HashMap<>();
        byScene.forEach(of -> of.similar().forEach(other -> scores.merge(other.item(), other.score(), Math::max)));
        Put row = new Put(byScene.get(0).item().getBytes(UTF_8), timestamp);
        scores.forEach((other, score) -> row.addColumn(
                FAMILY,
                other.getBytes(UTF_8),
                BigDecimal.valueOf(score).stripTrailingZeros().toPlainString().getBytes(UTF_8)));
        batch.add(row);
        batchCells += scores.size();
        if (batchCells >= BATCH_CELLS) {
            flush();
        }
    }

    /** Deletes the cells of earlier builds. A row counts as removed if it had no other cells. */
    RecallBuildPublisher.Written finish() {
        flush();
        long removed = 0;
        for (List<Result> page = connection.read(table, scanSince(0).setLimit(PAGE_ROWS));
                !page.isEmpty();
                page = pageAfter(page)) {
            List<Delete> old = new ArrayList<>();
            for (Result row : page) {
                long oldCells = Stream.of(row.rawCells())
                        .filter(cell -> cell.getTimestamp() < timestamp)
                        .count();
                if (oldCells > 0) {
                    old.add(new Delete(row.getRow(), timestamp - 1));
                }
                removed += oldCells == row.size() ? 1 : 0;
            }
            connection.write(table, old);
        }
        return new RecallBuildPublisher.Written(written, removed);
    }

    @Override
    public void close() {
        connection.close();
    }

    private void flush() {
        connection.write(table, batch);
        written += batch.size();
        batch.clear();
        batchCells = 0;
    }

    private List<Result> pageAfter(List<Result> page) {
        return connection.read(
                table,
                scanSince(0)
                        .setLimit(PAGE_ROWS)
                        .withStartRow(page.get(page.size() - 1).getRow(), false));
    }

    private static Scan scanSince(long earliest) {
        try {
            return new Scan().setTimeRange(earliest, Long.MAX_VALUE).setCacheBlocks(false);
        } catch (IOException notARange) {
            throw new IllegalArgumentException(notARange);
        }
    }
}
