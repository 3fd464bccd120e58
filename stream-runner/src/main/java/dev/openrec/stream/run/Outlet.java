package dev.openrec.stream.run;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OutageException;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.serving.EntityRow;
import dev.openrec.core.serving.Write;
import dev.openrec.stores.hbase.RowStore;
import dev.openrec.stores.redis.Receipt;
import dev.openrec.stores.redis.ServingStore;
import dev.openrec.stream.archive.Archive;
import dev.openrec.stream.state.Parallel;
import dev.openrec.stream.state.StreamState;
import dev.openrec.stream.state.Target;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends targets to Redis and HBase in bounded batches. Each batch has a revision: the time, but greater than any
 * revision or mark before it.
 */
final class Outlet {
    private static final int BATCH_WRITES = 4000;
    private static final int BATCH_BYTES = 4 << 20;

    /** Single seconds within the default budget stay below this, and so stay fresh within a second. */
    private static final int LARGE_BYTES = 1 << 20;

    private final Context context;
    private final Archive archive;
    private final StreamState state;
    private final HistoryIntake history;
    private final ServingStore serving;
    private final @Nullable RowStore rowStore;
    private List<Write> writes = new ArrayList<>();
    private List<EntityRow> rows = new ArrayList<>();
    private @Nullable Sending sending;
    private final Set<String> scenesAddedTo = new HashSet<>();
    private long bytes;
    private long lastRevision;
    private long receiptRevision;
    private boolean complete;

    private record Batch(List<Write> writes, List<EntityRow> rows, Receipt receipt) {}

    /** A full batch that Redis is taking while the next is made. */
    private record Sending(Batch batch, Future<Boolean> written) {}

    /** Leaves a receipt at once, which shuts out any earlier writer. */
    Outlet(
            Context context,
            Archive archive,
            StreamState state,
            HistoryIntake history,
            ServingStore serving,
            @Nullable RowStore rowStore,
            long lastRevision) {
        this.context = context;
        this.archive = archive;
        this.state = state;
        this.history = history;
        this.serving = serving;
        this.rowStore = rowStore;
        this.lastRevision = lastRevision;
        this.complete = !state.backlog().hasEverything();
        send();
    }

    /** {@code large} is told whose snapshots are. */
    void publishChanges(List<Target> inOrder, Consumer<Entity> large) {
        Consumer<Write> toRedis = write -> {
            if (write instanceof Write.OfSnapshot snapshot
                    && (snapshot.tiled() || snapshot.json().length >= LARGE_BYTES)) {
                large.accept(snapshot.entity());
            }
            add(write);
        };
        state.publishChanges(inOrder, toRedis, this::add);
        finish();
    }

    void publishWhole(List<Target> inOrder) {
        state.publish(inOrder, this::add, this::add);
        finish();
    }

    /** Whether Redis has been told that it holds everything. */
    boolean isComplete() {
        return complete;
    }

    void tellComplete() {
        complete = true;
        send();
    }

    private void finish() {
        if (!writes.isEmpty() || !rows.isEmpty()) {
            send();
        }
        awaitSending();
    }

    /** After a failure, so that the connection is not closed under a batch. */
    void abandon() {
        if (sending != null) {
            Parallel.awaitEnd(sending.written());
        }
    }

    void checkIntact() {
        serving.checkIntact();
    }

    /** That of the last batch. */
    long receiptRevision() {
        return receiptRevision;
    }

    /** Later than all that has been published, and earlier than all that will be. */
    long nextRevision() {
        lastRevision = Math.max(lastRevision + 1, context.clock().millis());
        return lastRevision;
    }

    private void add(Write write) {
        writes.add(write);
        if (write instanceof Write.OfSnapshot snapshot) {
            bytes += snapshot.json().length;
            context.vitals().add(Vitals.Count.SNAPSHOTS, 1);
        } else if (write instanceof Write.OfProfile profile && profile.json() != null) {
            bytes += profile.json().length();
        } else if (write instanceof Write.OfNewItem item) {
            scenesAddedTo.add(item.scene());
            bytes += item.scene().length() + 3L * item.item().identity().length();
        } else if (write instanceof Write.OfMember member) {
            bytes += member.key().length() + member.member().length();
        }
        sendIfFull();
    }

    private void add(EntityRow row) {
        rows.add(row);
        bytes += row.json() == null ? 0 : row.json().length;
        sendIfFull();
    }

    private void sendIfFull() {
        if (writes.size() + rows.size() >= BATCH_WRITES || bytes >= BATCH_BYTES) {
            Batch batch = nextBatch();
            sending = new Sending(batch, Parallel.begin("redis", () -> serving.write(batch.writes(), batch.receipt())));
        }
    }

    private void send() {
        Batch batch = nextBatch();
        seeThrough(batch, serving.write(batch.writes(), batch.receipt()));
    }

    private Batch nextBatch() {
        awaitSending();
        Policy policy = context.policy();
        scenesAddedTo.forEach(
                scene -> writes.add(new Write.OfTrim(scene, policy.shape().newItems())));
        archive.holdLease();
        receiptRevision = nextRevision();
        Batch batch =
                new Batch(writes, rows, Receipt.of(receiptRevision, complete, policy.servingSettings(state.catalog())));
        writes = new ArrayList<>();
        rows = new ArrayList<>();
        scenesAddedTo.clear();
        bytes = 0;
        return batch;
    }

    private void awaitSending() {
        Sending sent = sending;
        sending = null;
        if (sent != null) {
            seeThrough(sent.batch(), Parallel.resultOf(sent.written()));
        }
    }

    /** Redis first, even with nothing for it: the next start learns from its receipt which revisions HBase may have. */
    private void seeThrough(Batch batch, boolean writtenAtOnce) {
        for (boolean written = writtenAtOnce; !written; written = serving.write(batch.writes(), batch.receipt())) {
            history.lookForFiles();
            if (history.hasMore()) {
                throw new OutageException("A batch job has published history files that the stream has yet to fold in");
            }
        }
        if (!batch.rows().isEmpty()) {
            int leftOut =
                    requireNonNull(rowStore).write(batch.rows(), batch.receipt().revision());
            if (leftOut > 0 && context.vitals().get(Vitals.Count.HBASE_KEYS_TOO_LONG) == 0) {
                context.progress()
                        .note("An id is too long for an HBase row key. Such records go everywhere but there.");
            }
            context.vitals().add(Vitals.Count.HBASE_ROWS, batch.rows().size() - leftOut);
            context.vitals().add(Vitals.Count.HBASE_KEYS_TOO_LONG, leftOut);
        }
    }
}
