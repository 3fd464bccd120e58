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
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.SparkFiles;
import org.jspecify.annotations.Nullable;

/**
 * One entity's live events, newest first. The first few thousand are in memory. If there are more, they are read from
 * the task's input, and so only once, and only until the next activity is asked for.
 */
public final class Activity {
    /** An activity with fewer events is wholly in memory. */
    public static final int EVENTS_HELD = 5_000;

    /** A larger event counts as several. */
    private static final int CHARS_OF_AN_EVENT = 1024;

    private final Entity entity;
    private final List<Event> held = new ArrayList<>();
    private final Cursor<Event> rest;
    private int weightHeld;

    /** The moment of a snapshot, and how its buckets are laid out. */
    public record View(AsOf asOf, Tiling tiling) implements Serializable {}

    Activity(Entity entity, Cursor<Event> events) {
        this.entity = entity;
        this.rest = events;
        while (weightHeld < EVENTS_HELD && events.hasNext()) {
            Event event = events.next();
            held.add(event);
            weightHeld += 1 + event.textLength() / CHARS_OF_AN_EVENT;
        }
    }

    public Entity entity() {
        return entity;
    }

    public int eventsHeld() {
        return weightHeld;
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

    /** All of the events. Call it before anything else has read them. */
    Iterator<Event> events() {
        return new Cursor<>() {
            private final Iterator<Event> first = held.iterator();

            @Override
            protected @Nullable Event advance() {
                return first.hasNext() ? first.next() : rest.nextIf(event -> true);
            }
        };
    }

    public Snapshot snapshot(Catalog catalog, View view) {
        return snapshots(catalog, List.of(view)).get(0).get();
    }

    /** A snapshot for each view. Where the events are in memory, each is computed only when it is asked for. */
    public List<Supplier<Snapshot>> snapshots(Catalog catalog, List<View> views) {
        if (weightHeld < EVENTS_HELD) {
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
        File scratch = new File(SparkFiles.getRootDirectory());
        ActivityFold fold = new ActivityFold(
                catalog,
                entity,
                view.asOf(),
                view.tiling(),
                () -> new SpillingDistinctCounter(scratch),
                () -> new SpillingWeightSums(scratch));
        held.forEach(fold::add);
        return fold;
    }
}
