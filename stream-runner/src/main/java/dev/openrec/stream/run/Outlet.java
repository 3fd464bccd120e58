package dev.openrec.stream.run;

import dev.openrec.core.OutageException;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.serving.EntityRow;
import dev.openrec.core.serving.Fence;
import dev.openrec.core.serving.Write;
import dev.openrec.stores.hbase.RowStore;
import dev.openrec.stores.redis.Receipt;
import dev.openrec.stores.redis.ServingStore;
import dev.openrec.stream.archive.Archive;
import dev.openrec.stream.records.Serving;
import dev.openrec.stream.records.Target;
import dev.openrec.stream.state.Parallel;
import dev.openrec.stream.state.StreamState;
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
    private final Context context;
    private final Archive archive;
    private final StreamState state;
    private final HistoryIntake history;
    private final ServingStore serving;
    private final @Nullable RowStore rowStore;

    /** Only while Redis evicts: the scenes whose sets have been added to. */
    private final Set<String> scenesToRefill = new HashSet<>();

    private Batch batch = new Batch();
    private @Nullable Sending sending;
    private long lastRevision;
    private long receiptRevision;
    private boolean complete;

    private record Sealed(Batch batch, List<Write> writes, Receipt receipt) {}

    /** A full batch that Redis is taking while the next is made. */
    private record Sending(Sealed sealed, Future<Boolean> written) {}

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
            if (write instanceof Write.OfSnapshot snapshot && Serving.isLarge(snapshot)) {
                large.accept(snapshot.entity());
            }
            add(write);
        };
        state.publishChanges(withWholeEventSets(inOrder), toRedis, this::add);
        refillScenes();
        finish();
    }

    void publishWhole(List<Target> inOrder) {
        state.publish(withWholeEventSets(inOrder), this::add, this::add);
        if (state.backlog().hasEverything()) {
            // Each scene has its own turn after the items.
            scenesToRefill.clear();
        }
        refillScenes();
        finish();
    }

    /** Returns a revision that Redis has taken, and that is later than any before. */
    long publishLists(List<Write.OfLists> lists) {
        lists.forEach(this::add);
        finish();
        return receiptRevision;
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
        if (!batch.isEmpty()) {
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

    /** For a mark: later than all that has been published, and earlier than all that will be. */
    long nextRevision() {
        long mark = advanceRevision();
        lastRevision += Fence.REVISIONS_FOR_REBUILDS;
        return mark;
    }

    private long advanceRevision() {
        lastRevision = Math.max(lastRevision + 1, context.clock().millis());
        return lastRevision;
    }

    /** See {@link ServingStore#isEvicting}. */
    private List<Target> withWholeEventSets(List<Target> inOrder) {
        return serving.isEvicting() ? state.backlog().withWholeEventSets(inOrder) : inOrder;
    }

    private void refillScenes() {
        if (!scenesToRefill.isEmpty()) {
            state.publish(
                    scenesToRefill.stream().<Target>map(Target.OfScene::new).toList(), this::add, this::add);
            scenesToRefill.clear();
        }
    }

    private void add(Write write) {
        if (serving.isEvicting() && write instanceof Write.OfNewItem item) {
            scenesToRefill.add(item.scene());
        }
        if (!serving.isEvicting() || !batch.mustAlsoTake(write)) {
            sendIfFull();
        }
        batch.add(write);
    }

    private void add(EntityRow row) {
        sendIfFull();
        batch.add(row);
    }

    private void sendIfFull() {
        if (batch.isFull()) {
            Sealed full = seal();
            sending = new Sending(full, Parallel.begin("redis", () -> write(full)));
        }
    }

    private void send() {
        Sealed sealed = seal();
        seeThrough(sealed, write(sealed));
    }

    private Sealed seal() {
        awaitSending();
        Policy policy = context.policy();
        archive.holdLease();
        receiptRevision = advanceRevision();
        Sealed sealed = new Sealed(
                batch,
                batch.writes(policy.shape().newItems()),
                Receipt.of(receiptRevision, complete, policy.servingSettings(state.catalog())));
        batch = new Batch();
        return sealed;
    }

    private boolean write(Sealed sealed) {
        return serving.write(sealed.writes(), sealed.receipt());
    }

    private void awaitSending() {
        Sending sent = sending;
        sending = null;
        if (sent != null) {
            seeThrough(sent.sealed(), Parallel.resultOf(sent.written()));
        }
    }

    /** Redis first, even with nothing for it: the next start learns from its receipt which revisions HBase may have. */
    private void seeThrough(Sealed sealed, boolean writtenAtOnce) {
        for (boolean written = writtenAtOnce; !written; written = write(sealed)) {
            history.lookForFiles();
            if (history.hasMore()) {
                throw new OutageException("A batch job has published history files that the stream has yet to fold in");
            }
        }
        sealed.batch().finish(rowStore, sealed.receipt().revision(), context);
    }
}
