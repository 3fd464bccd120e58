package dev.openrec.history.build;

import dev.openrec.history.sorted.SortedTable;
import dev.openrec.history.sorted.SortedTableEditor;
import dev.openrec.history.tables.GenerationBucket;
import dev.openrec.history.tables.LedgerCounts;
import dev.openrec.history.tables.OwnerSelection;
import dev.openrec.history.task.ShuffleFile;
import dev.openrec.history.task.ShuffleReader;
import dev.openrec.history.task.ShuffleWriter;
import dev.openrec.history.task.TaskRunner;
import java.io.File;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Applies the parsed mutations to the ledgers of some buckets, and sends the resulting changes to the entities' buckets.
 *
 * @param buckets how many buckets the tables have
 * @param owners the entities that get their changes; null if the job needs only the ledger
 */
record LedgerUpdateTask(
        List<ShuffleFile> mutations,
        TableOutput output,
        int buckets,
        @Nullable OwnerSelection owners)
        implements TaskRunner.Task<ArrayList<GenerationBucket>, LedgerUpdateTask.Resolved> {
    /** The shuffle's entries are {@link EntityEventChange}s. */
    record Resolved(List<GenerationBucket> buckets, ShuffleFile eventChanges, LedgerCounts counts)
            implements Serializable {}

    @Override
    public Resolved run(ArrayList<GenerationBucket> some, File scratch) throws IOException {
        List<GenerationBucket> updated = new ArrayList<>();
        LedgerCounts counts = LedgerCounts.NONE;
        try (ShuffleWriter out = new ShuffleWriter(output.shuffles(), buckets)) {
            for (GenerationBucket bucket : some) {
                try (ShuffleReader in = new ShuffleReader(scratch);
                        SortedTableEditor ledger = new SortedTableEditor(
                                output.root(), bucket.ledger(), scratch, TaskRunner.bufferBytes())) {
                    LedgerUpdater updater = new LedgerUpdater(ledger, (event, delta) -> {
                        if (owners != null) {
                            EntityEventChange.send(event, delta, owners, out);
                        }
                    });
                    updater.apply(in.read(mutations, bucket.number()));
                    SortedTable changed =
                            ledger.finish(output.tables(), TableOutput.fileName("ledger", bucket.number()));
                    updated.add(bucket.withLedger(output.mergedIfDue(changed, "ledger", bucket.number())));
                    counts = counts.plus(updater.counts());
                }
            }
            return new Resolved(updated, out.finish(), counts);
        }
    }
}
