package dev.openrec.retention.removal;

import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.retention.ErasedUsers;
import dev.openrec.core.serving.RedisRevisionFence;
import dev.openrec.history.tables.GenerationBucket;
import dev.openrec.history.tables.GenerationBucketReader;
import dev.openrec.history.tables.GenerationTables;
import dev.openrec.history.tables.LedgerRecord;
import dev.openrec.history.tables.LedgerTable;
import dev.openrec.rebuild.BatchJobContext;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Looks up what history still has of erased users, which is what they have done since their erasure. Not thread-safe. */
final class RemainingData implements AutoCloseable {
    private final BatchJobContext run;
    private final GenerationTables tables;
    private final Map<Integer, GenerationBucketReader> buckets = new HashMap<>();

    /** The tables must have the events of all history that the job has listed. */
    RemainingData(BatchJobContext run, GenerationTables tables) {
        this.run = run;
        this.tables = tables;
    }

    boolean namesUser(String id) {
        EntityRef user = new EntityRef(EntityKind.USER, id);
        return open(tables.bucketOf(user)).events().of(user).hasNext()
                || ledgerOf(id).winner(EntityType.USER, id) != null;
    }

    /** Whether the identity's winner is live, and is of the same user as this mutation. */
    boolean hasLiveVersionOf(Mutation mutation) {
        LedgerRecord winner = ledgerOf(mutation.identity()).winner(mutation.type(), mutation.identity());
        return winner != null
                && !winner.version().deleted()
                && Objects.equals(ErasedUsers.userOf(winner.mutation()), ErasedUsers.userOf(mutation));
    }

    /** Returns the HBase timestamp up to which history has the input of every row. */
    long lastTimestampInHistory() {
        return run.input().fence().revision() + RedisRevisionFence.REVISIONS_FOR_REBUILDS;
    }

    @Override
    public void close() {
        buckets.values().forEach(GenerationBucketReader::close);
    }

    private LedgerTable ledgerOf(String identity) {
        return open(tables.bucketOfIdentity(identity)).ledger();
    }

    private GenerationBucketReader open(GenerationBucket bucket) {
        return buckets.computeIfAbsent(
                bucket.number(),
                number -> new GenerationBucketReader(run.workspace().data().root(), bucket));
    }
}
