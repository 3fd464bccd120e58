package dev.openrec.core.state;

import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.feature.EventsDigest;
import dev.openrec.core.feature.Lookahead;
import dev.openrec.core.feature.OperatorFormula;
import dev.openrec.core.message.Event;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.core.snapshot.SnapshotBuilder;
import dev.openrec.core.snapshot.TilingPolicy;

/** The state of a custom entity. It has no built-in features, so it holds only its digest and the state of its operators. */
final class CustomEntityState implements EntityFeatureState {
    private static final StateCellKey.Digest DIGEST = new StateCellKey.Digest();

    private final Catalog catalog;
    private final EntityRef entity;
    private final StateCellStore cells;
    private final EntityOperatorState operators;

    CustomEntityState(Catalog catalog, EntityRef entity, StateCellStore cells) {
        this.catalog = catalog;
        this.entity = entity;
        this.cells = cells;
        this.operators =
                new EntityOperatorState(catalog.featuresOf(entity.kind()).operators(), cells.pages());
    }

    @Override
    public void apply(Event event, AddOrRetract delta) {
        cells.addTo(DIGEST, delta.sign() * EventsDigest.of(event));
        operators.apply(event, delta);
    }

    @Override
    public void applyExceptCounterpart(Event event, AddOrRetract delta) {
        apply(event, delta);
    }

    /** A custom entity has no counterparts, so the change is always 0. */
    @Override
    public void adjustCounterpartCount(long change) {}

    @Override
    public void save() {
        operators.save(this::lastEventTime);
    }

    @Override
    public long eventCount() {
        return operators.valuesAt(0).eventCount();
    }

    @Override
    public long eventsDigest() {
        return cells.number(DIGEST);
    }

    @Override
    public long firstEventTime() {
        return -1;
    }

    @Override
    public long lastEventTime() {
        // As of the time 0, the time since the last event is that event's time, negated.
        return operators.valuesAt(0).valueOf(OperatorFormula.TIME_SINCE_LAST_EVENT) instanceof Double since
                ? -since.longValue()
                : -1;
    }

    @Override
    public boolean hasEventSince(long second) {
        return lastEventTime() >= Math.max(0, second);
    }

    @Override
    public Snapshot snapshot(AsOfTime asOf, TilingPolicy tiling, Lookahead lookahead) {
        long lastTime = Math.max(0, lastEventTime());
        long asOfTime = asOf.asOfTimeFor(lastTime);
        return SnapshotBuilder.ofCustomEntity(
                catalog, entity, asOfTime, lastTime, operators.valuesAt(asOfTime), lookahead, eventsDigest());
    }
}
