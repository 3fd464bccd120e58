package dev.openrec.stream.state;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.codec.ByteReader;
import dev.openrec.core.codec.ByteWriter;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.SetMember;
import dev.openrec.core.serving.Write;
import dev.openrec.core.state.ActivityState;
import dev.openrec.core.state.Change;
import dev.openrec.core.state.MemberState;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Events. A live winner is in its set members at once, and in its entities' counters once its time counts; until then
 * it waits in a queue of due times.
 */
final class EventLedger implements Ledger {
    private static final int DUE_AT_ONCE = 2000;

    private final Staged store;
    private final CellStore cells;
    private final Catalog catalog;
    private long newestCounted;
    private AsOf.Now now = new AsOf.Now(0);

    private record Filed(Mutation.OfEvent winner, Standing standing, boolean waiting) {}

    EventLedger(Staged store, CellStore cells, Catalog catalog, long newestCounted) {
        this.store = store;
        this.cells = cells;
        this.catalog = catalog;
        this.newestCounted = newestCounted;
    }

    /** The present stays where it is rather than go back to before an event that has been counted. */
    void setClock(long epochSeconds) {
        now = new AsOf.Now(
                Math.max(epochSeconds, AsOf.Now.firstToCount(newestCounted).clock()));
    }

    long newestCounted() {
        return newestCounted;
    }

    @Override
    public @Nullable Met apply(Message message, Standing standing, Consumer<Target> marks) {
        Mutation.OfEvent incoming = (Mutation.OfEvent) message.mutation();
        Filed stored = find(incoming.identity());
        if (stored != null && stored.winner().version().equals(incoming.version())) {
            namedBy(incoming.event()).forEach(marks);
            return new Met(incoming.version(), stored.standing());
        }
        name(incoming.event(), marks);
        Change change = Change.of(stored == null ? null : stored.winner(), incoming);
        if (stored != null && change.retracted() != null) {
            name(change.retracted(), marks);
            retract(stored);
        }
        if (stored == null || !change.winner().equals(stored.winner())) {
            Event added = change.added();
            boolean waiting = added != null && !now.counts(added.time());
            file(new Filed(incoming, standing, waiting));
            if (added != null) {
                membersOf(added).forEach(member -> new MemberState(cells.forChanging(member)).add(added.time()));
                if (waiting) {
                    store.put(dueKey(incoming), Staged.NOTHING);
                } else {
                    count(added);
                }
            }
        }
        return stored == null ? null : new Met(stored.winner().version(), stored.standing());
    }

    /** Counts some of the events whose time has come, and returns whether there were any. */
    boolean countDue(Consumer<Target> marks) {
        boolean any = false;
        for (byte[] key : store.keys(
                Space.DUE.start(), Space.DUE.key().fixed(now.clock() + 1).toBytes(), DUE_AT_ONCE)) {
            ByteReader due = Space.within(key);
            due.fixed();
            Filed filed = requireNonNull(find(due.text()));
            store.remove(key);
            file(new Filed(filed.winner(), filed.standing(), false));
            count(filed.winner().event());
            name(filed.winner().event(), marks);
            any = true;
        }
        return any;
    }

    Write snapshotOf(Target.OfEntity target) {
        return new Write.OfSnapshot(
                target.entity(),
                new ActivityState(catalog, target.entity(), cells.forReading(target))
                        .snapshot(now)
                        .json());
    }

    Write scoreOf(Target.OfMember target) {
        return new Write.OfMember(target.setKey(), target.member(), new MemberState(cells.forReading(target)).score());
    }

    private void count(Event event) {
        Entity.namedBy(event).forEach(entity -> activityOf(entity).add(event));
        newestCounted = Math.max(newestCounted, event.time());
    }

    private void retract(Filed filed) {
        Event event = filed.winner().event();
        membersOf(event).forEach(member -> new MemberState(cells.forChanging(member)).retract(event.time()));
        if (filed.waiting()) {
            store.remove(dueKey(filed.winner()));
        } else {
            Entity.namedBy(event).forEach(entity -> activityOf(entity).retract(event));
        }
    }

    private void name(Event event, Consumer<Target> marks) {
        for (Target target : namedBy(event)) {
            cells.name(target);
            marks.accept(target);
        }
    }

    private static List<Target> namedBy(Event event) {
        List<Target> named = new ArrayList<>(membersOf(event));
        Entity.namedBy(event).forEach(entity -> named.add(new Target.OfEntity(entity)));
        return named;
    }

    private static List<Target.OfMember> membersOf(Event event) {
        return SetMember.namedBy(event).stream()
                .map(member -> new Target.OfMember(member.key(), member.member()))
                .toList();
    }

    private ActivityState activityOf(Entity entity) {
        return new ActivityState(catalog, entity, cells.forChanging(new Target.OfEntity(entity)));
    }

    private @Nullable Filed find(String identity) {
        byte[] stored = store.get(keyOf(identity));
        if (stored == null) {
            return null;
        }
        ByteReader in = new ByteReader(stored);
        return new Filed(MutationCodec.readEvent(in, identity), Standing.read(in), in.flag());
    }

    private void file(Filed filed) {
        store.put(
                keyOf(filed.winner().identity()),
                filed.standing()
                        .write(MutationCodec.write(new ByteWriter(), filed.winner()))
                        .flag(filed.waiting())
                        .toBytes());
    }

    private static byte[] keyOf(String identity) {
        return Space.EVENTS.key().text(identity).toBytes();
    }

    private static byte[] dueKey(Mutation.OfEvent waiting) {
        return Space.DUE
                .key()
                .fixed(AsOf.Now.firstToCount(waiting.event().time()).clock())
                .text(waiting.identity())
                .toBytes();
    }
}
