package dev.openrec.runner.state;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.OutageException;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.MutationVersion;
import dev.openrec.history.files.StoredJson;
import dev.openrec.stream.folder.KnownHistoryFiles;
import dev.openrec.stream.kafka.PartitionOffset;
import dev.openrec.stream.listener.StreamListener;
import dev.openrec.stream.listener.StreamPlugin;
import dev.openrec.stream.state.DirtyKey;
import dev.openrec.stream.state.DurableKeyValueStore;
import dev.openrec.stream.state.PreviousWinner;
import dev.openrec.stream.state.StateKeyPrefix;
import dev.openrec.stream.state.StateSettings;
import dev.openrec.stream.state.WinnerProvenance;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The state between two commits. Dropping it goes back to the last commit. */
public final class StreamState {
    /** How far the clock may be set back before events that have been counted must wait again. */
    private static final long CLOCK_SLACK_SECONDS = 600;

    private final BufferedStateStore store;
    private final Catalog catalog;
    private final String layout;
    private final long memoryBytes;
    private final @Nullable StateCommitMetadata lastCommit;
    private final StateWriteBuilder writeBuilder;
    private final PendingEntityDeltas pendingDeltas;

    private final EventLedger events;
    private final ProfileLedger profiles;
    private final @Nullable HBaseRowOutbox rows;

    private final StoredDirtyKeys dirtyKeys;
    private final KnownHistoryFiles files;
    private StreamListener listener = StreamListener.NONE;
    private long inputBytes;

    private StreamState(
            DurableKeyValueStore durable,
            StateSettings shape,
            Catalog catalog,
            String layout,
            @Nullable StateCommitMetadata bookmark) {
        this.store = new BufferedStateStore(durable, shape.memoryBytes() / 2);
        this.catalog = catalog;
        this.layout = layout;
        this.memoryBytes = shape.memoryBytes();
        this.lastCommit = bookmark;
        this.pendingDeltas = new PendingEntityDeltas(store, catalog);

        this.profiles = new ProfileLedger(store, shape.newItems());

        this.events = new EventLedger(store, pendingDeltas, bookmark == null ? 0 : bookmark.newestCounted());
        this.rows = shape.withRows() ? new HBaseRowOutbox(store) : null;
        this.writeBuilder = new StateWriteBuilder(store, events, profiles, catalog, shape.tiling());
        this.dirtyKeys = new StoredDirtyKeys(store, StateKeyPrefix.DIRTY_KEYS);
        this.files = new StoredKnownFiles(store);
    }

    /** A state that does not suit this version, shape or clock is emptied, since history can give it again. */
    public static StreamState open(
            DurableKeyValueStore durable,
            StateSettings shape,
            String pluginLayout,
            Catalog catalog,
            Instant now,
            ProgressListener progress) {
        String layout = shape.layoutFor(catalog) + pluginLayout;
        durable.recoverFromFailure();
        byte[] stored = durable.get(StateKeyPrefix.METADATA.start());
        if (stored == null
                && durable.entries(BufferedStateStore.EMPTY, new byte[] {-1}, 1).isEmpty()) {
            return new StreamState(durable, shape, catalog, layout, null);
        }
        String unfit;
        try {
            StateCommitMetadata bookmark = StoredJson.read(
                    requireNonNullElse(stored, BufferedStateStore.EMPTY),
                    StateCommitMetadata.class,
                    StateCommitMetadata.FORMAT);
            if (!bookmark.layout().equals(layout)) {
                unfit = "was kept for another catalog, another hbase.enabled or other recall settings";
            } else if (isAhead(bookmark.newestCounted(), now)) {
                unfit = "has counted events that the clock, set back since, has not reached";
            } else {
                return new StreamState(durable, shape, catalog, layout, bookmark);
            }
        } catch (IOException e) {
            unfit = "has the format of another version of openrec";
        }
        progress.note("The state " + unfit + ", so it is made again from history.");
        durable.clear();
        return new StreamState(durable, shape, catalog, layout, null);
    }

    /** The commit that this state was opened at; empty for a new state. */
    public Optional<StateCommitMetadata> lastCommit() {
        return Optional.ofNullable(lastCommit);
    }

    public Catalog catalog() {
        return catalog;
    }

    public StoredDirtyKeys dirtyKeys() {
        return dirtyKeys;
    }

    public StateWriteBuilder writeBuilder() {
        return writeBuilder;
    }

    /** Creates the listener that is told of this state's changes. Call it before any message is applied. */
    public StreamListener attachListener(StreamPlugin plugin, StreamPlugin.Sink redis) {
        listener = plugin.newListener(new BufferedListenerState(store, profiles), redis);
        events.setListener(listener);
        return listener;
    }

    public KnownHistoryFiles files() {
        return files;
    }

    public void setClock(Instant now) {
        if (isAhead(events.newestCounted(), now)) {
            throw new OutageException("The clock has been set back, to before events that were counted");
        }
        events.setClock(now.getEpochSecond());
        listener.setClock(now.getEpochSecond());
    }

    /** From any thread, even while messages are being applied, but not during a commit. {@code fromFile} is false for a record from Kafka. */
    public PreparedMessage prepare(Message message, boolean fromFile) {
        WinnerProvenance provenance = WinnerProvenance.of(message, fromFile, rows != null);
        return new PreparedMessage(
                message,
                provenance,
                message.mutation() instanceof Mutation.OfEvent event ? events.lookUp(event, provenance) : null);
    }

    /** Returns whether this very message has been taken from a history file before. */
    public boolean applyRecord(PreparedMessage record, Consumer<DirtyKey> marks) {
        PreviousWinner previous = apply(record, marks);
        if (rows != null) {
            rows.add(record.message(), previous, marks);
        }
        return PreviousWinner.isInHistory(previous, record.message().mutation().version());
    }

    /** A line that repeats a winner marks nothing, so that a copy of old history does not republish it all. */
    public void applyHistoryLine(PreparedMessage line, Consumer<DirtyKey> marks) {
        List<DirtyKey> named = new ArrayList<>();
        PreviousWinner previous = apply(line, named::add);
        if (previous == null || !previous.isRepeatedBy(line.message().mutation().version())) {
            named.forEach(marks);
            if (rows != null) {
                rows.add(line.message(), previous, marks);
            }
        }
    }

    /** Counts some of the events whose time has come. Publish only once it returns false. */
    public boolean countDueEvents(Consumer<DirtyKey> marks) {
        return events.countDue(marks, this::isFull);
    }

    /** Brings the entities up to date. If it returns false, memory is full, and only {@link #commit} can do the rest. */
    public boolean applyPendingDeltas() {
        return pendingDeltas.isEmpty() || pendingDeltas.apply(2 * memoryBytes);
    }

    /** Whether it is time to commit, to free memory. The input counts too: it waits in memory on its way to history. */
    public boolean isFull() {
        return heldBytes() >= memoryBytes;
    }

    /** Whether the rest of a batch of messages has to wait for a commit. Ordinary ones never take it this far. */
    public boolean isOverfull() {
        return inputBytes > 0 && heldBytes() >= memoryBytes + memoryBytes / 2;
    }

    public void awaitDurable() {
        store.awaitDurable();
    }

    /** A crash may undo it until the next one, or {@link #awaitDurable}. */
    public void commit(List<PartitionOffset> positions, long receiptRevision) {
        byte[] next = StoredJson.write(new StateCommitMetadata(
                StateCommitMetadata.FORMAT, layout, positions, receiptRevision, events.newestCounted()));
        listener.beforeCommit();
        do {
            // The last commit takes memory until it is durable.
            store.awaitDurable();
            if (!applyPendingDeltas()) {
                pendingDeltas.saveRemaining();
            }
            store.put(StateKeyPrefix.METADATA.start(), next);
            store.commit();
        } while (!pendingDeltas.isEmpty());
        inputBytes = 0;
    }

    private @Nullable PreviousWinner apply(PreparedMessage prepared, Consumer<DirtyKey> marks) {
        inputBytes += prepared.message().line().length;
        WinnerLedger ledger = prepared.message().mutation().type() == EntityType.EVENT ? events : profiles;
        PreviousWinner previous = ledger.apply(prepared, marks);
        Mutation incoming = prepared.message().mutation();
        if (incoming.type() == EntityType.ITEM && deletesOrRestores(incoming.version(), previous)) {
            listener.onItemDeletedOrRestored(incoming.identity());
        }
        return previous;
    }

    private static boolean deletesOrRestores(MutationVersion incoming, @Nullable PreviousWinner previous) {
        return previous == null
                ? incoming.deleted()
                : incoming.supersedes(previous.version())
                        && incoming.deleted() != previous.version().deleted();
    }

    private long heldBytes() {
        return store.changedBytes() + pendingDeltas.bytes() + inputBytes + listener.bufferedBytes();
    }

    private static boolean isAhead(long eventTime, Instant now) {
        return !new AsOf.Now(now.getEpochSecond() + CLOCK_SLACK_SECONDS).counts(eventTime);
    }
}
