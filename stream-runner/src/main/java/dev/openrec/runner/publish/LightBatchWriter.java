package dev.openrec.runner.publish;

import dev.openrec.core.OutageException;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.serving.HBaseEntityRow;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.core.serving.RevisionFence;
import dev.openrec.runner.input.HistoryLoader;
import dev.openrec.runner.state.StreamState;
import dev.openrec.serving.hbase.EntityRowStore;
import dev.openrec.serving.redis.CommitMarker;
import dev.openrec.serving.redis.ServingStore;
import dev.openrec.stream.flush.FlushBatch;
import dev.openrec.stream.folder.StreamDataFolder;
import dev.openrec.stream.runtime.StreamContext;
import dev.openrec.stream.runtime.StreamOptions;
import dev.openrec.stream.state.DirtyKey;
import dev.openrec.stream.state.DirtyKeyWrites;
import dev.openrec.stream.state.ParallelTasks;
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
public final class LightBatchWriter {
    private final StreamContext context;
    private final StreamDataFolder folder;
    private final StreamState state;
    private final HistoryLoader history;
    private final ServingStore serving;
    private final @Nullable EntityRowStore rowStore;

    /** Only while Redis evicts: the scenes whose sets have been added to. */
    private final Set<String> scenesToRefill = new HashSet<>();

    private FlushBatch batch = new FlushBatch();
    private @Nullable Sending sending;
    private long lastRevision;
    private long markerRevision;
    private boolean complete;

    private record Sealed(FlushBatch batch, List<RedisWrite> writes, CommitMarker receipt) {}

    /** A full batch that Redis is taking while the next is made. */
    private record Sending(Sealed sealed, Future<Boolean> written) {}

    /** Leaves a receipt at once, which shuts out any earlier writer. */
    public LightBatchWriter(
            StreamContext context,
            StreamDataFolder folder,
            StreamState state,
            HistoryLoader history,
            ServingStore serving,
            @Nullable EntityRowStore rowStore,
            long lastRevision) {
        this.context = context;
        this.folder = folder;
        this.state = state;
        this.history = history;
        this.serving = serving;
        this.rowStore = rowStore;
        this.lastRevision = lastRevision;
        this.complete = !state.dirtyKeys().isRepublishing();
        send();
    }

    /** {@code large} is told whose snapshots are. */
    void flushLive(List<DirtyKey> inOrder, Consumer<Entity> large) {
        Consumer<RedisWrite> toRedis = write -> {
            if (write instanceof RedisWrite.OfSnapshot snapshot && DirtyKeyWrites.isLarge(snapshot)) {
                large.accept(snapshot.entity());
            }
            add(write);
        };
        state.buildLiveWrites(withWholeEventSets(inOrder), toRedis, this::add);
        refillScenes();
        finish();
    }

    void flushInFull(List<DirtyKey> inOrder) {
        state.buildWrites(withWholeEventSets(inOrder), this::add, this::add);
        if (state.dirtyKeys().isRepublishing()) {
            // Each scene has its own turn after the items.
            scenesToRefill.clear();
        }
        refillScenes();
        finish();
    }

    /** Returns a revision that Redis has taken, and that is later than any before. */
    public long writeNow(List<? extends RedisWrite> writes) {
        writes.forEach(this::add);
        finish();
        return markerRevision;
    }

    /** Whether Redis has been told that it holds everything. */
    public boolean isComplete() {
        return complete;
    }

    public void markComplete() {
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
    public void awaitPendingWrite() {
        if (sending != null) {
            ParallelTasks.awaitQuietly(sending.written());
        }
    }

    public void checkIntact() {
        serving.checkIntact();
    }

    /** That of the last batch. */
    public long markerRevision() {
        return markerRevision;
    }

    /** For a mark: later than all that has been published, and earlier than all that will be. */
    public long nextWatermarkRevision() {
        long mark = advanceRevision();
        lastRevision += RevisionFence.REVISIONS_FOR_REBUILDS;
        return mark;
    }

    private long advanceRevision() {
        lastRevision = Math.max(lastRevision + 1, context.clock().millis());
        return lastRevision;
    }

    /** See {@link ServingStore#isEvicting}. */
    private List<DirtyKey> withWholeEventSets(List<DirtyKey> inOrder) {
        return serving.isEvicting() ? state.dirtyKeys().withWholeEventSets(inOrder) : inOrder;
    }

    private void refillScenes() {
        if (!scenesToRefill.isEmpty()) {
            state.buildWrites(
                    scenesToRefill.stream().<DirtyKey>map(DirtyKey.OfScene::new).toList(), this::add, this::add);
            scenesToRefill.clear();
        }
    }

    private void add(RedisWrite write) {
        if (serving.isEvicting() && write instanceof RedisWrite.OfNewItem item) {
            scenesToRefill.add(item.scene());
        }
        if (!serving.isEvicting() || !batch.mustAlsoTake(write)) {
            sendIfFull();
        }
        batch.add(write);
    }

    private void add(HBaseEntityRow row) {
        sendIfFull();
        batch.add(row);
    }

    private void sendIfFull() {
        if (batch.isFull()) {
            Sealed full = seal();
            sending = new Sending(full, ParallelTasks.start("redis", () -> write(full)));
        }
    }

    private void send() {
        Sealed sealed = seal();
        seeThrough(sealed, write(sealed));
    }

    private Sealed seal() {
        awaitSending();
        StreamOptions options = context.policy();
        folder.holdLease();
        markerRevision = advanceRevision();
        Sealed sealed = new Sealed(
                batch,
                batch.writes(options.stateSettings().newItems()),
                CommitMarker.of(markerRevision, complete, options.servingSettings(state.catalog())));
        batch = new FlushBatch();
        return sealed;
    }

    private boolean write(Sealed sealed) {
        return serving.write(sealed.writes(), sealed.receipt());
    }

    private void awaitSending() {
        Sending sent = sending;
        sending = null;
        if (sent != null) {
            seeThrough(sent.sealed(), ParallelTasks.resultOf(sent.written()));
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
