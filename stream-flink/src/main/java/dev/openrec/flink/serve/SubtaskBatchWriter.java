package dev.openrec.flink.serve;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.serving.HBaseEntityRow;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.core.serving.RevisionFence;
import dev.openrec.serving.hbase.EntityRowStore;
import dev.openrec.serving.redis.CommitMarker;
import dev.openrec.serving.redis.ServingStore;
import dev.openrec.serving.redis.SubtaskRedisWriter;
import dev.openrec.stream.flush.FlushBatch;
import dev.openrec.stream.runtime.StreamContext;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One task's batches, sent in order. It is open from a round until Redis refuses a batch, and then from the next round.
 *
 * <p>Revisions count up from the time of the last checkpoint, which is what the mark becomes. So they need no two clocks to
 * agree: all that is published after a checkpoint is newer than its mark.
 */
final class SubtaskBatchWriter implements AutoCloseable {
    private final StreamContext context;
    private final Supplier<SubtaskRedisWriter> connecting;
    private final Supplier<Optional<? extends EntityRowStore>> connectingRows;
    private final List<String> written = new ArrayList<>();
    private final List<String> refused = new ArrayList<>();
    private final Set<String> keys = new LinkedHashSet<>();
    private @Nullable SubtaskRedisWriter writer;
    private @Nullable EntityRowStore rows;
    private FlushBatch batch = new FlushBatch();
    private boolean removesMembers;
    private boolean open;
    private long revision;
    private long round;
    private long published;

    SubtaskBatchWriter(
            StreamContext context,
            Supplier<SubtaskRedisWriter> connecting,
            Supplier<Optional<? extends EntityRowStore>> connectingRows) {
        this.context = context;
        this.connecting = connecting;
        this.connectingRows = connectingRows;
    }

    /** Returns whether this is the first round, and Redis is owed everything. */
    boolean openFor(long ended) {
        round = ended;
        open = true;
        if (writer != null) {
            return false;
        }
        writer = connecting.get();
        rows = connectingRows.get().orElse(null);
        CommitMarker marker = writer.readCommitMarker();
        revision = Math.max(revision, marker.revision() + RevisionFence.REVISIONS_FOR_REBUILDS);
        return !marker.complete();
    }

    boolean isOpen() {
        return open;
    }

    boolean holds(String key) {
        return keys.contains(key);
    }

    /** A batch removes members after it has added all others, so nothing of the same key may follow in it. */
    boolean removesMembers() {
        return removesMembers;
    }

    /** See {@link ServingStore#isEvicting}. */
    boolean isEvicting() {
        return writer != null && writer.isEvicting();
    }

    void add(String key, RedisWrite write) {
        if (!isEvicting() || !batch.mustAlsoTake(write)) {
            sendIfFull();
        }
        keys.add(key);
        batch.add(write);
        removesMembers |= write instanceof RedisWrite.OfMember member && member.score() == null;
    }

    void add(String key, HBaseEntityRow row) {
        sendIfFull();
        keys.add(key);
        batch.add(row);
    }

    void flush() {
        if (!batch.isEmpty()) {
            send();
        }
    }

    /** Nothing of the round is owed any more. Returns that round, or 0 if Redis has refused to hear it. */
    long tellPublished() {
        // Redis runs the rest of a transaction in which it refuses a key.
        flush();
        published = round;
        send();
        return open ? round : 0;
    }

    /** The keys of the batches that have been written since the last call. */
    List<String> takeWritten() {
        return take(written);
    }

    List<String> takeRefused() {
        return take(refused);
    }

    /** Fails if Redis has lost a batch, which the checkpoint would vouch for. */
    void checkpointAt(long millis) {
        if (writer != null) {
            writer.readCommitMarker();
        }
        revision = Math.max(revision, millis + RevisionFence.REVISIONS_FOR_REBUILDS);
    }

    @Override
    public void close() {
        try (SubtaskRedisWriter redis = writer;
                EntityRowStore hbase = rows) {
            open = false;
        }
    }

    private void sendIfFull() {
        if (batch.isFull()) {
            send();
        }
    }

    private void send() {
        open = open
                && requireNonNull(writer)
                        .write(batch.writes(context.policy().stateSettings().newItems()), ++revision, round, published);
        if (open) {
            batch.finish(rows, revision, context);
        }
        (open ? written : refused).addAll(keys);
        keys.clear();
        batch = new FlushBatch();
        removesMembers = false;
    }

    private static List<String> take(List<String> keys) {
        List<String> taken = List.copyOf(keys);
        keys.clear();
        return taken;
    }
}
