package dev.openrec.stream.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.OutageException;
import dev.openrec.core.Progress;
import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.serving.EntityRow;
import dev.openrec.core.serving.NewItems;
import dev.openrec.core.serving.Write;
import dev.openrec.stores.files.StoredJson;
import dev.openrec.stream.source.Position;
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

    private final Staged store;
    private final Catalog catalog;
    private final String layout;
    private final long memoryBytes;
    private final @Nullable Bookmark bookmark;
    private final CellStore cells;
    private final EventLedger events;
    private final ProfileLedger profiles;
    private final @Nullable RowOutbox rows;
    private final Backlog backlog;
    private final KnownFiles files;
    private long inputBytes;

    /**
     * What a state is kept for.
     *
     * @param memoryBytes roughly how much may change between commits; as much again may be cached
     */
    public record Shape(NewItems newItems, boolean withRows, long memoryBytes) {}

    private StreamState(KeyValues durable, Shape shape, Catalog catalog, @Nullable Bookmark bookmark) {
        this.store = new Staged(durable);
        this.catalog = catalog;
        this.layout = layoutOf(shape, catalog);
        this.memoryBytes = shape.memoryBytes();
        this.bookmark = bookmark;
        this.cells = new CellStore(store, memoryBytes);
        this.events = new EventLedger(store, cells, catalog, bookmark == null ? 0 : bookmark.newestCounted());
        this.profiles = new ProfileLedger(store, shape.newItems());
        this.rows = shape.withRows() ? new RowOutbox(store) : null;
        this.backlog = new Backlog(store);
        this.files = new KnownFiles(store);
    }

    /** A state that does not suit this version, shape or clock is emptied, since history can give it again. */
    public static StreamState open(KeyValues durable, Shape shape, Catalog catalog, Instant now, Progress progress) {
        byte[] stored = durable.get(Space.BOOKMARK.start());
        if (stored == null && durable.keys(Staged.NOTHING, new byte[] {-1}, 1).isEmpty()) {
            return new StreamState(durable, shape, catalog, null);
        }
        String unfit;
        try {
            Bookmark bookmark =
                    StoredJson.read(requireNonNullElse(stored, Staged.NOTHING), Bookmark.class, Bookmark.FORMAT);
            if (!bookmark.layout().equals(layoutOf(shape, catalog))) {
                unfit = "was kept for another catalog or another hbase.enabled";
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

    public KnownFiles files() {
        return files;
    }

    public void setClock(Instant now) {
        if (isAhead(events.newestCounted(), now)) {
            throw new OutageException("The clock has been set back, to before events that were counted");
        }
        events.setClock(now.getEpochSecond());
    }

    /** Returns whether this very message has been taken from a history file before. */
    public boolean applyRecord(Message message, Consumer<Target> marks) {
        Ledger.Met met = apply(message, false, marks);
        if (rows != null) {
            rows.add(message, met, marks);
        }
        return met != null && repeats(message, met) && met.standing().fromFile();
    }

    /** A line that repeats a winner marks nothing, so that a copy of old history does not republish it all. */
    public void applyLine(Message message, Consumer<Target> marks) {
        List<Target> named = new ArrayList<>();
        Ledger.Met met = apply(message, true, named::add);
        if (met == null || !repeats(message, met)) {
            named.forEach(marks);
            if (rows != null) {
                rows.add(message, met, marks);
            }
        }
    }

    /** Counts some of the events whose time has come. Publish only once it returns false. */
    public boolean countDueEvents(Consumer<Target> marks) {
        return events.countDue(marks);
    }

    /** As {@link #publish}, but only for what live records have changed. The backlog sees to all else. */
    public void publishChange(Target target, Consumer<Write> toRedis, Consumer<EntityRow> toHBase) {
        if (target instanceof Target.OfScene scene) {
            profiles.topUp(scene.scene(), toRedis);
        } else {
            publish(target, toRedis, toHBase);
        }
    }

    /** Gives what the stores must now hold for a target. */
    public void publish(Target target, Consumer<Write> toRedis, Consumer<EntityRow> toHBase) {
        if (target instanceof Target.OfEntity entity) {
            toRedis.accept(events.snapshotOf(entity));
        } else if (target instanceof Target.OfMember member) {
            toRedis.accept(events.scoreOf(member));
        } else if (target instanceof Target.OfProfile profile) {
            profiles.publish(profile, toRedis);
        } else if (target instanceof Target.OfScene scene) {
            profiles.refill(scene.scene(), toRedis);
        } else {
            requireNonNull(rows).take((Target.OfRow) target).ifPresent(toHBase);
        }
    }

    /** Whether it is time to commit, to free memory. The input counts too: it waits in memory on its way to history. */
    public boolean isFull() {
        return store.changedBytes() + cells.changedBytes() + inputBytes >= memoryBytes;
    }

    public void commit(List<Position> positions, long receiptRevision) {
        cells.stage();
        store.put(
                Space.BOOKMARK.start(),
                StoredJson.write(
                        new Bookmark(Bookmark.FORMAT, layout, positions, receiptRevision, events.newestCounted())));
        store.commit();
        inputBytes = 0;
    }

    private Ledger.@Nullable Met apply(Message message, boolean fromFile, Consumer<Target> marks) {
        inputBytes += message.line().length;
        Ledger ledger = message.mutation().type() == EntityType.EVENT ? events : profiles;
        return ledger.apply(
                message, rows == null ? new Standing(fromFile, null) : Standing.of(message, fromFile), marks);
    }

    private static String layoutOf(Shape shape, Catalog catalog) {
        return catalog.layout() + " rows=" + shape.withRows();
    }

    private static boolean repeats(Message message, Ledger.Met met) {
        return met.version().equals(message.mutation().version());
    }

    private static boolean isAhead(long eventTime, Instant now) {
        return !new AsOf.Now(now.getEpochSecond() + CLOCK_SLACK_SECONDS).counts(eventTime);
    }
}
