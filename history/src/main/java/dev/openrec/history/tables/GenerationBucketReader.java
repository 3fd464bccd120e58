package dev.openrec.history.tables;

import dev.openrec.history.files.FileLocation;
import dev.openrec.history.sorted.SortedTableReader;

/** Opens the tables of one bucket as they are needed. Not thread-safe. */
public final class GenerationBucketReader implements AutoCloseable {
    private final GenerationBucket bucket;
    private final LedgerTable ledger;
    private final EntityEventTable events;
    private final EntityStateTable state;

    /** {@code root} is the data folder. */
    public GenerationBucketReader(FileLocation root, GenerationBucket bucket) {
        this.bucket = bucket;
        ledger = new LedgerTable(new SortedTableReader(root, bucket.ledger()));
        events = new EntityEventTable(new SortedTableReader(root, bucket.events()));
        state = new EntityStateTable(new SortedTableReader(root, bucket.state()));
    }

    public GenerationBucket bucket() {
        return bucket;
    }

    public LedgerTable ledger() {
        return ledger;
    }

    public EntityEventTable events() {
        return events;
    }

    public EntityStateTable state() {
        return state;
    }

    @Override
    public void close() {
        ledger.table().close();
        events.table().close();
        state.table().close();
    }
}
