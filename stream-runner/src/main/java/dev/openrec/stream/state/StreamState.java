package dev.openrec.stream.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.OutageException;
import dev.openrec.core.Progress;
import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.recall.ListRules;
import dev.openrec.core.serving.EntityRow;
import dev.openrec.core.serving.NewItems;
import dev.openrec.core.serving.Write;
import dev.openrec.core.snapshot.Tiling;
import dev.openrec.stores.files.StoredJson;
import dev.openrec.stream.archive.KnownFiles;
import dev.openrec.stream.records.Met;
import dev.openrec.stream.records.Space;
import dev.openrec.stream.records.Standing;
import dev.openrec.stream.records.Target;
import dev.openrec.stream.source.Position;
import java.io.IOException;
import java.io.Serializable;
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

    private final Staged store;
    private final Catalog catalog;
    private final String layout;
    private final long memoryBytes;
    private final @Nullable Bookmark bookmark;
    private final EventWrites served;
    private final Unsettled unsettled;
    private final Expiring expiring;
    private final EventLedger events;
    private final ProfileLedger profiles;
    private final @Nullable RowOutbox rows;
    private final @Nullable RecallState recall;
    private final Backlog backlog;
    private final KnownFiles files;
    private long inputBytes;

    /**
     * What a state is kept for.
     *
     * @param memoryBytes roughly how much may come in between commits; settling it may take as much again
     * @param recall null if it is turned off
     */
    public record Shape(
            NewItems newItems,
            Tiling.Budget tiling,
            boolean withRows,
            long memoryBytes,
            @Nullable ListRules recall) implements Serializable {
        /** Whatever decides which cells and rows a state keeps. */
        public String layoutFor(Catalog catalog) {
            return catalog.layout() + " rows=" + withRows + (recall == null ? "" : RecallState.layoutFor(recall));
        }

        public Shape(NewItems newItems, boolean withRows, long memoryBytes) {
            this(newItems, Tiling.DEFAULT, withRows, memoryBytes, null);
        }
    }

    private StreamState(KeyValues durable, Shape shape, Catalog catalog, @Nullable Bookmark bookmark) {
        this.store = new Staged(durable, shape.memoryBytes() / 2);
        this.catalog = catalog;
        this.layout = shape.layoutFor(catalog);
        this.memoryBytes = shape.memoryBytes();
        this.bookmark = bookmark;
        this.unsettled = new Unsettled(store, catalog);
        this.expiring = new Expiring(store);
        this.served = new EventWrites(store, expiring, catalog, shape.tiling());
        this.profiles = new ProfileLedger(store, shape.newItems());
        this.recall = shape.recall() == null ? null : new RecallState(store, shape.recall(), profiles);
        this.events = new EventLedger(store, unsettled, recall, bookmark == null ? 0 : bookmark.newestCounted());
        this.rows = shape.withRows() ? new RowOutbox(store) : null;
        this.backlog = new Backlog(store);
        this.files = new StagedFiles(store);
    }

    /** A state that does not suit this version, shape or clock is emptied, since history can give it again. */
    public static StreamState open(KeyValues durable, Shape shape, Catalog catalog, Instant now, Progress progress) {
        durable.recoverFromFailure();
        byte[] stored = durable.get(Space.BOOKMARK.start());
        if (stored == null
                && durable.entries(Staged.NOTHING, new byte[] {-1}, 1).isEmpty()) {
            return new StreamState(durable, shape, catalog, null);
        }
        String unfit;
        try {
            Bookmark bookmark =
                    StoredJson.read(requireNonNullElse(stored, Staged.NOTHING), Bookmark.class, Bookmark.FORMAT);
            if (!bookmark.layout().equals(shape.layoutFor(catalog))) {
                unfit = "was kept for another catalog, another hbase.enabled or other recall settings";
            } else if (isAhead(bookmark.newestCounted(), now)) {
                unfit = "has counted events that the clock, set back since, has not reached";
            } else {
                return new StreamState(durable, shape, catalog, bookmark);
            }
        } catch (IOException e) {
            unfit = "has the format of another version of openrec";
        }
        progress.note("The state " + unfit + ", so it is made again from history.");
        durable.clear();
        return new StreamState(durable, shape, catalog, null);
    }

    /** The commit that this state was opened at; empty for a new state. */
    public Optional<Bookmark> bookmark() {
        return Optional.ofNullable(bookmark);
    }

    public Catalog catalog() {
        return catalog;
    }

    public Backlog backlog() {
        return backlog;
    }

    public Expiring expiring() {
        return expiring;
    }

    /** Null if recall is turned off. */
    public @Nullable RecallState recall() {
        return recall;
    }

    public KnownFiles files() {
        return files;
    }

    public void setClock(Instant now) {
        if (isAhead(events.newestCounted(), now)) {
            throw new OutageException("The clock has been set back, to before events that were counted");
        }
        events.setClock(now.getEpochSecond());
        if (recall != null) {
            recall.setClock(now.getEpochSecond());
        }
    }

    /** From any thread, even while messages are being applied, but not during a commit. {@code fromFile} is false for a record from Kafka. */
    public Arrived prepare(Message message, boolean fromFile) {
        Standing standing = Standing.of(message, fromFile, rows != null);
        return new Arrived(
                message,
                standing,
                message.mutation() instanceof Mutation.OfEvent event ? events.lookUp(event, standing) : null);
    }

    public boolean applyRecord(Message message, Consumer<Target> marks) {
        return applyRecord(prepare(message, false), marks);
    }

    /** Returns whether this very message has been taken from a history file before. */
    public boolean applyRecord(Arrived record, Consumer<Target> marks) {
        Met met = apply(record, marks);
        if (rows != null) {
            rows.add(record.message(), met, marks);
        }
        return Met.isInHistory(met, record.message().mutation().version());
    }

    /** A line that repeats a winner marks nothing, so that a copy of old history does not republish it all. */
    public void applyLine(Arrived line, Consumer<Target> marks) {
        List<Target> named = new ArrayList<>();
        Met met = apply(line, named::add);
        if (met == null || !met.isRepeatedBy(line.message().mutation().version())) {
            named.forEach(marks);
            if (rows != null) {
                rows.add(line.message(), met, marks);
            }
        }
    }

    /** Counts some of the events whose time has come. Publish only once it returns false. */
    public boolean countDueEvents(Consumer<Target> marks) {
        return events.countDue(marks, this::isFull);
    }

    /** Brings the entities up to date. If it returns false, memory is full, and only {@link #commit} can do the rest. */
    public boolean settle() {
        return unsettled.isEmpty() || unsettled.settle(2 * memoryBytes);
    }

    /** As {@link #publish}, but only for what live records have changed. The backlog sees to all else. */
    public void publishChanges(List<Target> targets, Consumer<Write> toRedis, Consumer<EntityRow> toHBase) {
        publish(targets, true, toRedis, toHBase);
    }

    /** Gives what the stores must now hold for the targets: profiles, scenes and rows first, and the rest in their order. The state must be settled. */
    public void publish(List<Target> targets, Consumer<Write> toRedis, Consumer<EntityRow> toHBase) {
        publish(targets, false, toRedis, toHBase);
    }

    private void publish(List<Target> targets, boolean live, Consumer<Write> toRedis, Consumer<EntityRow> toHBase) {
        if (!unsettled.isEmpty()) {
            throw new IllegalStateException("The state is not settled");
        }
        List<Target> ofEvents = new ArrayList<>();
        for (Target target : targets) {
            if (target instanceof Target.OfProfile profile) {
                profiles.publish(profile, toRedis);
            } else if (target instanceof Target.OfScene scene && live) {
                profiles.topUp(scene.scene(), toRedis);
            } else if (target instanceof Target.OfScene scene) {
                profiles.refill(scene.scene(), toRedis);
            } else if (target instanceof Target.OfRow row) {
                requireNonNull(rows).take(row).ifPresent(toHBase);
            } else {
                ofEvents.add(target);
            }
        }
        served.publish(ofEvents, events.now(), live, toRedis);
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
    public void commit(List<Position> positions, long receiptRevision) {
        byte[] next = StoredJson.write(
                new Bookmark(Bookmark.FORMAT, layout, positions, receiptRevision, events.newestCounted()));
        if (recall != null) {
            recall.settle();
        }
        do {
            // The last commit takes memory until it is durable.
            store.awaitDurable();
            if (!settle()) {
                unsettled.stageWhatIsLeft();
            }
            store.put(Space.BOOKMARK.start(), next);
            store.commit();
        } while (!unsettled.isEmpty());
        inputBytes = 0;
    }

    private @Nullable Met apply(Arrived arrived, Consumer<Target> marks) {
        inputBytes += arrived.message().line().length;
        Ledger ledger = arrived.message().mutation().type() == EntityType.EVENT ? events : profiles;
        Met met = ledger.apply(arrived, marks);
        if (recall != null && arrived.message().mutation().type() == EntityType.ITEM) {
            recall.takeItem(arrived.message().mutation(), met);
        }
        return met;
    }

    private long heldBytes() {
        return store.changedBytes() + unsettled.bytes() + inputBytes + (recall == null ? 0 : recall.waitingBytes());
    }

    private static boolean isAhead(long eventTime, Instant now) {
        return !new AsOf.Now(now.getEpochSecond() + CLOCK_SLACK_SECONDS).counts(eventTime);
    }
}
