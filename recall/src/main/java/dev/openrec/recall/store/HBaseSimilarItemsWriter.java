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

/** One pass that puts a build in HBase. Its cells have one timestamp, and at the end every older one is removed. */
public final class HBaseSimilarItemsWriter implements AutoCloseable {
    private static final byte[] FAMILY = "sim".getBytes(UTF_8);
    private static final int BATCH_CELLS = 20_000;
    private static final int PAGE_ROWS = 1000;

    /** Long enough for a region to move, since a failure costs the whole run. */
    private static final Duration TIMEOUT = Duration.ofMinutes(3);

    private final String table;
    private final HBaseConnection link;
    private final List<Put> batch = new ArrayList<>();
    private int batchCells;
    private long timestamp;
    private long written;

    public HBaseSimilarItemsWriter(HBaseAddress address) {
        this.table = address.similarities();
        this.link = new HBaseConnection(address, TIMEOUT);
    }

    public boolean exists() {
        return link.tableExists(table);
    }

    /** Creates the table if it is missing, and finds a timestamp that is later than all in it, whatever the clock says. */
    public void begin(Instant now) {
        if (!exists()) {
            link.createTable(table, FAMILY);
        }
        OptionalLong next = OptionalLong.of(now.toEpochMilli());
        while (next.isPresent()) {
            timestamp = next.getAsLong();
            next = link.read(table, scanSince(timestamp).setRaw(true).setLimit(1)).stream()
                    .mapToLong(later -> later.rawCells()[0].getTimestamp() + 1)
                    .findFirst();
        }
    }

    /** All of one item's. A neighbour that it has in several scenes gets its highest score. */
    public void add(List<SimilarItems> byScene) {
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

    /** Returns how many rows had nothing but older cells. */
    public long finish() {
        flush();
        long removed = 0;
        for (List<Result> page = link.read(table, scanSince(0).setLimit(PAGE_ROWS));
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
            link.write(table, old);
        }
        return removed;
    }

    public long written() {
        return written;
    }

    @Override
    public void close() {
        link.close();
    }

    private void flush() {
        link.write(table, batch);
        written += batch.size();
        batch.clear();
        batchCells = 0;
    }

    private List<Result> pageAfter(List<Result> page) {
        return link.read(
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
