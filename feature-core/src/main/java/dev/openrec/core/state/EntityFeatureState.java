package dev.openrec.core.state;

import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.feature.EventsDigest;
import dev.openrec.core.feature.Lookahead;
import dev.openrec.core.message.Event;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.core.snapshot.TilingPolicy;

/**
 * The incremental feature state of one entity, which events are added to and retracted from. The caller must add an event
 * only once it {@linkplain AsOfTime#counts counts}, and must retract only events that it added.
 */
public sealed interface EntityFeatureState permits BuiltInEntityState, CustomEntityState {
    static EntityFeatureState open(Catalog catalog, EntityRef entity, StateCellStore cells) {
        return entity.kind().isBuiltIn()
                ? new BuiltInEntityState(
                        catalog,
                        entity,
                        cells,
                        catalog.featuresOf(entity.kind()).facets())
                : new CustomEntityState(catalog, entity, cells);
    }

    void apply(Event event, AddOrRetract delta);

    /**
     * Updates everything except the count of distinct counterparts. An engine can count the events of each user-item
     * pair once for both entities, and call {@link #adjustCounterpartCount} when a pair appears or disappears.
     */
    void applyExceptCounterpart(Event event, AddOrRetract delta);

    void adjustCounterpartCount(long change);

    /** Puts the changes that are still in memory into the cells. Call it before another instance opens these cells. */
    void save();

    long eventCount();

    /** Returns the {@link EventsDigest} of the counted events. */
    long eventsDigest();

    /** Returns a time that no event is before. For a built-in kind it is that of the first event, or -1 if there is none. */
    long firstEventTime();

    /** Returns the epoch second of the latest event, or -1 if there is none. */
    long lastEventTime();

    /** Whether the latest event is at or after this epoch second. It often reads less than {@link #lastEventTime}. */
    boolean hasEventSince(long second);

    /** Builds the snapshot, and changes no cell. */
    Snapshot snapshot(AsOfTime asOf, TilingPolicy tiling, Lookahead lookahead);

    /** Builds a snapshot that is not written to Redis. */
    default Snapshot snapshot(AsOfTime asOf, TilingPolicy tiling) {
        return snapshot(asOf, tiling, Lookahead.NONE);
    }
}
