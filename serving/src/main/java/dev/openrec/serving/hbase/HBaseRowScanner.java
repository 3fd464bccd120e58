package dev.openrec.serving.hbase;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;

/** Scans HBase's tables for rows that must go. A table that does not exist has no rows. */
public final class HBaseRowScanner implements AutoCloseable {
    private static final int ROWS_PER_PAGE = 1000;

    /** Long enough for an HBase region to move. */
    private static final Duration TIMEOUT = Duration.ofMinutes(3);

    private final HBaseConnection connection;

    /** One version of a row, of which openrec's tables have one cell each. */
    public record StoredRow(String key, long timestamp, byte[] value) {
        static StoredRow of(Cell cell) {
            return new StoredRow(
                    new String(CellUtil.cloneRow(cell), UTF_8), cell.getTimestamp(), CellUtil.cloneValue(cell));
        }
    }

    public HBaseRowScanner(HBaseAddress address) {
        this.connection = new HBaseConnection(address, TIMEOUT);
    }

    public long count(String table, Predicate<StoredRow> test) {
        AtomicLong rows = new AtomicLong();
        forEachPage(
                table,
                new Scan(),
                cells -> rows.addAndGet(
                        cells.stream().map(StoredRow::of).filter(test).count()));
        return rows.get();
    }

    /**
     * Deletes the rows that pass the test, and returns their number. A version that is written after the scan has read a
     * row stays, if its timestamp is above {@code minTimestamp}.
     */
    public long delete(String table, Predicate<StoredRow> test, long minTimestamp) {
        AtomicLong rows = new AtomicLong();
        forEachPage(table, new Scan(), cells -> {
            List<Delete> deletes = cells.stream()
                    .filter(cell -> test.test(StoredRow.of(cell)))
                    .map(cell -> new Delete(CellUtil.cloneRow(cell), Math.max(minTimestamp, cell.getTimestamp())))
                    .toList();
            if (!deletes.isEmpty()) {
                connection.write(table, deletes);
                rows.addAndGet(deletes.size());
            }
        });
        return rows.get();
    }

    /**
     * Whether the table's files may hold such a row in a deleted or replaced version. HBase keeps those, and the keys of
     * deleted rows, until a major compaction.
     *
     * @param deletedUpTo a deletion with a timestamp up to this counts, whatever its row was
     */
    public boolean awaitsMajorCompaction(String table, Predicate<StoredRow> test, long deletedUpTo) {
        AtomicBoolean found = new AtomicBoolean();
        forEachPage(table, new Scan().setRaw(true).readAllVersions(), cells -> {
            if (cells.stream()
                    .anyMatch(cell -> CellUtil.isDelete(cell)
                            ? cell.getTimestamp() <= deletedUpTo
                            : test.test(StoredRow.of(cell)))) {
                found.set(true);
            }
        });
        return found.get();
    }

    @Override
    public void close() {
        connection.close();
    }

    private void forEachPage(String table, Scan scan, Consumer<List<Cell>> action) {
        List<Result> page = connection.tableExists(table) ? connection.read(table, pageOf(scan)) : List.of();
        while (!page.isEmpty()) {
            action.accept(
                    page.stream().flatMap(row -> Stream.of(row.rawCells())).toList());
            page = connection.read(
                    table, pageOf(scan).withStartRow(page.get(page.size() - 1).getRow(), /* inclusive= */ false));
        }
    }

    /** The client changes a scan as it runs, so each page gets a new one. */
    private static Scan pageOf(Scan scan) {
        return new Scan()
                .setRaw(scan.isRaw())
                .readVersions(scan.getMaxVersions())
                .setLimit(ROWS_PER_PAGE)
                .setCacheBlocks(false);
    }
}
