package dev.openrec.rebuild;

import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.fold.ActivityFold;
import dev.openrec.core.message.Event;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.core.snapshot.Tiling;
import dev.openrec.stores.files.SpillingDistinctCounter;
import java.io.File;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.SparkFiles;

/**
 * One entity's live events, newest first. The first few thousand are in memory. If there are more, they are read from
 * the task's input, and so only once, and only until the next activity is asked for.
 */
public final class Activity {
    /** An activity with fewer events is wholly in memory. */
    public static final int EVENTS_HELD = 5_000;

    private final Entity entity;
    private final List<Event> held = new ArrayList<>();
    private final Cursor<Event> rest;

    /** The moment of a snapshot, and how its buckets are laid out. */
    public record View(AsOf asOf, Tiling tiling) implements Serializable {}

    Activity(Entity entity, Cursor<Event> events) {
        this.entity = entity;
        this.rest = events;
        while (held.size() < EVENTS_HELD && events.hasNext()) {
            held.add(events.next());
        }
    }

    public Entity entity() {
        return entity;
    }

    public int eventsHeld() {
        return held.size();
    }

    /** The time of the newest event that counts at this moment, or 0. */
    public long lastTime(AsOf asOf) {
        // Those that do not count yet can fill the memory. No snapshot of this moment or an earlier one needs them.
        while (rest.nextIf(event -> !asOf.counts(event.time())) != null) {}
        return Stream.concat(held.stream(), rest.hasNext() ? Stream.of(rest.peek()) : Stream.empty())
                .mapToLong(Event::time)
                .filter(asOf::counts)
                .findFirst()
                .orElse(0);
    }

    public Snapshot snapshot(Catalog catalog, View view) {
        return snapshots(catalog, List.of(view)).get(0).get();
    }

    /** A snapshot for each view. Where the events are in memory, each is computed only when it is asked for. */
    public List<Supplier<Snapshot>> snapshots(Catalog catalog, List<View> views) {
        if (held.size() < EVENTS_HELD) {
            return views.stream()
                    .<Supplier<Snapshot>>map(
                            view -> () -> foldOfHeld(catalog, view).finish())
                    .toList();
        }
        List<ActivityFold> folds =
                views.stream().map(view -> foldOfHeld(catalog, view)).toList();
        rest.forEachRemaining(event -> folds.forEach(fold -> fold.add(event)));
        return folds.stream()
                .map(ActivityFold::finish)
                .<Supplier<Snapshot>>map(snapshot -> () -> snapshot)
                .toList();
    }

    private ActivityFold foldOfHeld(Catalog catalog, View view) {
        ActivityFold fold = new ActivityFold(
                catalog,
                entity,
                view.asOf(),
                view.tiling(),
                () -> new SpillingDistinctCounter(new File(SparkFiles.getRootDirectory())));
        held.forEach(fold::add);
        return fold;
    }
}
