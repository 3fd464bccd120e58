package dev.openrec.rebuild.restore;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.serving.HBaseEntityRow;
import dev.openrec.core.serving.RedisRevisionFence;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.files.VersionedJsonDocuments;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.sorted.SortedEntry;
import dev.openrec.history.tables.GenerationBucketReader;
import dev.openrec.history.tables.HistoryLineFetcher;
import dev.openrec.history.tables.HistoryLinePosition;
import dev.openrec.history.tables.LedgerRecord;
import dev.openrec.history.tables.LedgerTable;
import dev.openrec.history.tables.SourceFileTable;
import dev.openrec.history.task.ShuffleWriter;
import dev.openrec.rebuild.recompute.RecomputedServingData;
import dev.openrec.serving.hbase.HBaseAddress;
import dev.openrec.serving.hbase.HBaseClientEntityTables;
import dev.openrec.serving.hbase.HBaseEntityTables;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * Writes the ledger's winners to HBase, and deletes the rows whose keys only losers have. The events' messages are read
 * from history, in the order in which they lie there.
 */
public record HBaseRestorer(HBaseAddress hbase) implements Serializable {
    private static final int TIMESTAMP_FORMAT = 1;
    private static final int BATCH_ROWS = 1000;
    private static final int BATCH_BYTES = 4 << 20;

    /** One task reads this much of a history file. */
    private static final long HISTORY_BYTES_PER_RANGE = 64 << 20;

    /** Long enough for an HBase region to move, since a failed write fails the whole rebuild. */
    private static final Duration WRITE_TIMEOUT = Duration.ofMinutes(3);

    /** The number of rows that were put or deleted, and of rows that were skipped because their key is too long. */
    public record RowCounts(long written, long keyTooLong) implements Serializable {}

    record LastTimestamp(int format, long timestamp) {}

    public void checkReachable() {
        try (HBaseClientEntityTables tables = new HBaseClientEntityTables(hbase, Duration.ofSeconds(30))) {
            tables.missingTables();
        }
    }

    public RowCounts run(
            RecomputedServingData data, FileLocation history, RedisRevisionFence fence, JobWorkspace workspace) {
        long timestamp = nextTimestamp(fence, workspace);
        try (HBaseEntityTables tables = new HBaseClientEntityTables(hbase, WRITE_TIMEOUT)) {
            tables.createMissingTables();
        }
        String step = "Writing HBase";
        FileLocation root = workspace.data().root();
        SourceFileTable sources = data.tables().sources();
        List<RowCounts> tasks = new ArrayList<>(
                data.eachBucket(step, (bucket, scratch) -> write(rowsInLedger(bucket.ledger()), timestamp)));
        tasks.addAll(data.eachShuffled(step, data.shuffleFromBuckets(step, HBaseRestorer::sendPositions), positions -> {
            try (HistoryLineFetcher lines = new HistoryLineFetcher(root, sources, history)) {
                return write(
                        PeekingIterator.mapping(positions, entry -> HBaseEntityRow.of(messageOf(entry, lines))),
                        timestamp);
            }
        }));
        return new RowCounts(
                tasks.stream().mapToLong(RowCounts::written).sum(),
                tasks.stream().mapToLong(RowCounts::keyTooLong).sum());
    }

    /**
     * Returns a greater cell timestamp than the previous rebuild had. The fence's revision alone would not do: it stays
     * the same while no stream runs, and in HBase a delete hides a later put with the same timestamp. The timestamp is
     * recorded before it is used, since a run that fails may have written some rows.
     */
    private static long nextTimestamp(RedisRevisionFence fence, JobWorkspace workspace) {
        FileLocation file = workspace.data().root().resolve("hbase-timestamp.json");
        long last = VersionedJsonDocuments.find(file, LastTimestamp.class, TIMESTAMP_FORMAT)
                .map(LastTimestamp::timestamp)
                .orElse(0L);
        long next = Math.max(last, fence.revision()) + 1;
        try {
            workspace.replaceDocument(file, new LastTimestamp(TIMESTAMP_FORMAT, next));
        } catch (IOException e) {
            throw OpenrecException.because("Cannot write to " + file, e);
        }
        return next;
    }

    /** Returns the rows that need no line of history: those of users and items, and the removals of losers' rows. */
    private static Iterator<HBaseEntityRow> rowsInLedger(LedgerTable ledger) {
        Iterator<HBaseEntityRow> profiles = PeekingIterator.mapping(
                PeekingIterator.flatMapping(
                        List.of(EntityType.USER, EntityType.ITEM).iterator(), ledger::profiles),
                records -> HBaseEntityRow.of(records.next().profileMessage()));
        Iterator<HBaseEntityRow> removals = PeekingIterator.mapping(
                PeekingIterator.filtering(ledger.losers(EntityType.EVENT), loser -> hasRowOfItsOwn(loser, ledger)),
                loser -> HBaseEntityRow.removed(EntityType.EVENT, requireNonNull(loser.rowKey())));
        return PeekingIterator.flatMapping(List.of(profiles, removals).iterator(), rows -> rows);
    }

    private static boolean hasRowOfItsOwn(LedgerRecord loser, LedgerTable ledger) {
        return loser.rowKey() != null
                && !loser.rowKey()
                        .equals(requireNonNull(ledger.winner(
                                        EntityType.EVENT, loser.mutation().identity()))
                                .rowKey());
    }

    private static void sendPositions(GenerationBucketReader bucket, ShuffleWriter out) throws IOException {
        for (Iterator<LedgerRecord> winners = bucket.ledger().eventWinners(); winners.hasNext(); ) {
            LedgerRecord winner = winners.next();
            HistoryLinePosition position = winner.position();
            out.add(
                    Math.floorMod(position.source() + position.offset() / HISTORY_BYTES_PER_RANGE, out.buckets()),
                    new ByteWriter()
                            .fixed(position.source())
                            .fixed(position.offset())
                            .toBytes(),
                    new ByteWriter().fixed(winner.version().digest()).toBytes());
        }
    }

    /** Reads the line that an entry of {@link #sendPositions} points to. */
    private static Message messageOf(SortedEntry entry, HistoryLineFetcher lines) {
        ByteReader key = new ByteReader(entry.key());
        return lines.readVerified(
                new HistoryLinePosition(key.fixed(), key.fixed()), new ByteReader(entry.presentValue()).fixed());
    }

    private RowCounts write(Iterator<HBaseEntityRow> rows, long timestamp) {
        if (!rows.hasNext()) {
            return new RowCounts(0, 0);
        }
        long count = 0;
        long keyTooLong = 0;
        try (HBaseEntityTables tables = new HBaseClientEntityTables(hbase, WRITE_TIMEOUT)) {
            while (rows.hasNext()) {
                List<HBaseEntityRow> batch = new ArrayList<>();
                for (long bytes = 0; rows.hasNext() && batch.size() < BATCH_ROWS && bytes < BATCH_BYTES; ) {
                    HBaseEntityRow row = rows.next();
                    batch.add(row);
                    bytes += row.key().length() + (row.json() == null ? 0L : row.json().length);
                }
                keyTooLong += tables.write(batch, timestamp);
                count += batch.size();
            }
        }
        return new RowCounts(count - keyTooLong, keyTooLong);
    }
}
