package dev.openrec.runner.state;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.OutageException;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.MutationVersion;
import dev.openrec.core.store.DirtyKey;
import dev.openrec.core.store.StateKeyPrefix;
import dev.openrec.core.store.StateStore;
import dev.openrec.history.files.VersionedJsonDocuments;
import dev.openrec.stream.folder.KnownHistoryFiles;
import dev.openrec.stream.kafka.PartitionOffset;
import dev.openrec.stream.listener.StreamListener;
import dev.openrec.stream.listener.StreamPlugin;
import dev.openrec.stream.recovery.RestoredStateSummary;
import dev.openrec.stream.state.DurableKeyValueStore;
import dev.openrec.stream.state.EventLedgerEntry;
import dev.openrec.stream.state.HBaseOutput;
import dev.openrec.stream.state.PreviousWinner;
import dev.openrec.stream.state.StateContentSettings;
import dev.openrec.stream.state.WinnerProvenance;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The light engine's state: ledgers, entities and dirty keys. Changes that are not committed are lost with this object,
 * so opening the state again returns to the last commit.
 */
public final class LightEngineState {
    private final BufferedStateStore store;
    private final Catalog catalog;
    private final String layout;
    private final long memoryBytes;
    private final @Nullable CommitMetadata lastCommit;
    private final DirtyKeyWriteBuilder writeBuilder;
    private final UnappliedEventDeltas pendingDeltas;

    private final EventLedger events;
    private final ProfileLedger profiles;
    private final @Nullable StoredPendingHBaseRows rows;

    private final StoredDirtyKeys dirtyKeys;
    private final KnownHistoryFiles files;
    private StreamListener listener = StreamListener.NONE;
    private long inputBytes;
    private boolean loading;

    private LightEngineState(
            DurableKeyValueStore durable,
            StateContentSettings settings,
            Catalog catalog,
            String layout,
            @Nullable CommitMetadata lastCommit) {
        this.store = new BufferedStateStore(durable, settings.memoryBytes() / 2);
        this.catalog = catalog;
        this.layout = layout;
        this.memoryBytes = settings.memoryBytes();
        this.lastCommit = lastCommit;
        this.pendingDeltas = new UnappliedEventDeltas(store, catalog);

        this.profiles = new ProfileLedger(store, settings.newItems());

        this.events = lastCommit == null
                ? new EventLedger(store, pendingDeltas, 0, 1)
                : new EventLedger(store, pendingDeltas, lastCommit.newestCounted(), lastCommit.ledgerBuckets());
        this.rows = settings.withRows() ? new StoredPendingHBaseRows(store) : null;
        this.writeBuilder = new DirtyKeyWriteBuilder(store, events, profiles, catalog, settings);
        this.dirtyKeys = new StoredDirtyKeys(store);
        this.files = new StoredKnownFiles(store);
    }

    /** Opens the state. If its format or layout differs, or it is ahead of the clock, it is emptied to be rebuilt. */
    public static LightEngineState open(
            DurableKeyValueStore durable,
            StateContentSettings settings,
            String pluginLayout,
            Catalog catalog,
            Instant now,
            ProgressListener progress) {
        String layout = settings.layoutFor(catalog) + pluginLayout;
        durable.recoverFromFailure();
        byte[] stored = durable.get(StateKeyPrefix.METADATA.start());
        if (stored == null
                && durable.entries(BufferedStateStore.EMPTY, new byte[] {-1}, 1).isEmpty()) {
            return new LightEngineState(durable, settings, catalog, layout, null);
        }
        String reason;
        try {
            CommitMetadata lastCommit = VersionedJsonDocuments.read(
                    requireNonNullElse(stored, BufferedStateStore.EMPTY), CommitMetadata.class, StateStore.FORMAT);
            reason = lastCommit.reasonToDiscard(layout, now);
            if (reason == null) {
                return new LightEngineState(durable, settings, catalog, layout, lastCommit);
            }
        } catch (IOException e) {
            reason = "has the format of another version of openrec";
        }
        progress.note("The state " + reason + ", so it is made again from history.");
        durable.clear();
        return new LightEngineState(durable, settings, catalog, layout, null);
    }

    /** Whether {@link #open} would resume from a commit, rather than begin with an empty state. */
    public static boolean canResume(
            DurableKeyValueStore durable,
            StateContentSettings settings,
            String pluginLayout,
            Catalog catalog,
            Instant now) {
        durable.recoverFromFailure();
        return Optional.ofNullable(durable.get(StateKeyPrefix.METADATA.start()))
                .flatMap(stored -> VersionedJsonDocuments.readIfKnown(stored, CommitMetadata.class, StateStore.FORMAT))
                .filter(last -> last.format() == StateStore.FORMAT
                        && last.reasonToDiscard(settings.layoutFor(catalog) + pluginLayout, now) == null)
                .isPresent();
    }

    /** The commit that this state was opened at; empty for a new state. */
    Optional<CommitMetadata> lastCommit() {
        return Optional.ofNullable(lastCommit);
    }

    /** Describes the state, as it was opened, to the start-up checks. */
    public RestoredStateSummary asRestored(String location) {
        return lastCommit == null
                ? new RestoredStateSummary(location, catalog, files, List.of(), 0)
                : new RestoredStateSummary(location, catalog, files, lastCommit.offsets(), lastCommit.markerRevision());
    }

    public StoredDirtyKeys dirtyKeys() {
        return dirtyKeys;
    }

    public DirtyKeyWriteBuilder writeBuilder() {
        return writeBuilder;
    }

    /** Creates the listener that is told of this state's changes. Call it before any message is applied. */
    public StreamListener attachListener(StreamPlugin plugin, StreamPlugin.Sink redis) {
        listener = plugin.newListener(store, redis);
        events.setListener(listener);
        return listener;
    }

    public KnownHistoryFiles files() {
        return files;
    }

    public StoredRowBacklog rowBacklog() {
        return new StoredRowBacklog(store);
    }

    /** Returns the stored winner of the mutation's identity, if there is one. */
    public @Nullable PreviousWinner winnerOf(Mutation mutation) {
        return mutation.type() == EntityType.EVENT
                ? events.winnerOf(mutation.identity())
                : profiles.winnerOf(mutation.type(), mutation.identity());
    }

    Catalog catalog() {
        return catalog;
    }

    public HBaseOutput hbaseOutput() {
        return rows == null ? HBaseOutput.DISABLED : HBaseOutput.ENABLED;
    }

    boolean hasListener() {
        return listener != StreamListener.NONE;
    }

    /** Marks the empty state as partly loaded, and commits that. */
    void beginLoad(int ledgerBuckets, long newestCounted) {
        loading = true;
        events.beginLoad(ledgerBuckets, newestCounted);
        commit(List.of(), 0);
    }

    void loadRecords(List<DurableKeyValueStore.SortedRun> records) {
        store.load(records);
    }

    /** Makes no key dirty, since a new state publishes every key. */
    void applyLoadedProfile(Message profile) {
        apply(prepare(profile, WinnerProvenance.Source.HISTORY), key -> {});
    }

    void registerLoadedEvent(EventLedgerEntry event) {
        events.registerLoaded(event);
    }

    /** The next commit makes the state whole. It must include the seed's history files. */
    void endLoad() {
        loading = false;
        store.prefetch(StateKeyPrefix.ENTITIES, StateKeyPrefix.CELLS);
        if (rows != null) {
            rowBacklog().startAt("");
        }
    }

    public void setClock(Instant now) {
        if (CommitMetadata.isAhead(events.newestCounted(), now)) {
            throw new OutageException("The clock has been set back, to before events that were counted");
        }
        events.setClock(now.getEpochSecond());
        listener.setClock(now.getEpochSecond());
    }

    /** Looks the message up. Any thread may call this, even while messages are applied, but not during a commit. */
    public MessageWithLedgerLookup prepare(Message message, WinnerProvenance.Source source) {
        WinnerProvenance provenance = WinnerProvenance.of(message, source, hbaseOutput());
        return new MessageWithLedgerLookup(
                message,
                provenance,
                catalog.projection().apply(message).mutation() instanceof Mutation.OfEvent event
                        ? events.lookUp(event, provenance)
                        : null);
    }

    /** Applies a record from Kafka. Returns whether the same message was already read from a history file. */
    public boolean applyRecord(MessageWithLedgerLookup record, Consumer<DirtyKey> onDirty) {
        PreviousWinner previous = apply(record, onDirty);
        if (rows != null) {
            rows.add(record.message(), previous, onDirty);
        }
        return PreviousWinner.isInHistory(previous, record.message().mutation().version());
    }

    /** A line that repeats a winner makes no key dirty, so that a copy of old history causes no republish. */
    public void applyHistoryLine(MessageWithLedgerLookup line, Consumer<DirtyKey> onDirty) {
        List<DirtyKey> named = new ArrayList<>();
        PreviousWinner previous = apply(line, named::add);
        if (previous == null || !previous.isRepeatedBy(line.message().mutation().version())) {
            named.forEach(onDirty);
            if (rows != null) {
                rows.add(line.message(), previous, onDirty);
            }
        }
    }

    /** Counts some future events whose time has come, and returns whether there were any. Flush only after false. */
    public boolean countDueEvents(Consumer<DirtyKey> onDirty) {
        return events.countDue(onDirty, this::isFull);
    }

    /** Brings the entities up to date. Returns false if memory ran out; only {@link #commit} can then finish. */
    public boolean applyPendingDeltas() {
        return pendingDeltas.isEmpty() || pendingDeltas.apply(2 * memoryBytes);
    }

    /** Whether a commit is needed to free memory. That includes the input, which is buffered for history. */
    public boolean isFull() {
        return heldBytes() >= memoryBytes;
    }

    /** Whether the rest of a batch of messages must wait for a commit. Only very large messages cause this. */
    public boolean isOverfull() {
        return inputBytes > 0 && heldBytes() >= memoryBytes + memoryBytes / 2;
    }

    public void awaitDurable() {
        store.awaitDurable();
    }

    /** Commits the state. A crash may undo the commit until the next one, or until {@link #awaitDurable} returns. */
    public void commit(List<PartitionOffset> offsets, long markerRevision) {
        byte[] next = VersionedJsonDocuments.write(new CommitMetadata(
                StateStore.FORMAT, layout, offsets, markerRevision, events.newestCounted(), events.buckets(), loading));
        listener.beforeCommit();
        commitWhatFitsInMemory(next);
        while (!pendingDeltas.isEmpty()) {
            // Apply more deltas while the previous commit is being written, within the memory that it leaves.
            pendingDeltas.apply(memoryBytes / 2);
            commitWhatFitsInMemory(next);
        }
        inputBytes = 0;
    }

    private void commitWhatFitsInMemory(byte[] metadata) {
        // The previous commit holds its memory until it is durable.
        store.awaitDurable();
        if (!applyPendingDeltas()) {
            pendingDeltas.saveRemaining();
        }
        store.put(StateKeyPrefix.METADATA.start(), metadata);
        store.commit();
    }

    private @Nullable PreviousWinner apply(MessageWithLedgerLookup prepared, Consumer<DirtyKey> onDirty) {
        inputBytes += prepared.message().line().length;
        Mutation incoming = prepared.message().mutation();
        PreviousWinner previous = incoming.type() == EntityType.EVENT
                ? events.apply(prepared, onDirty)
                : profiles.apply(prepared, onDirty);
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
}
