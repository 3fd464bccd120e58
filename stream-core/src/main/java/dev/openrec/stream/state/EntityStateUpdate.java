package dev.openrec.stream.state;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.Event;
import dev.openrec.core.serving.EventSetMember;
import dev.openrec.core.state.Delta;
import dev.openrec.core.state.EntityFeatureState;
import dev.openrec.core.state.EventSetMemberState;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjIntConsumer;

/** One entity taking some of its steps. It changes no record before {@link #finish}. */
public final class EntityStateUpdate {
    private final EntityKind kind;
    private final boolean countsCounterparts;
    private final StoredEntityCells cells;
    private final EntityFeatureState activity;
    private final UserItemRecordCache pairs;
    private final List<String> itemsGained = new ArrayList<>();
    private final List<String> itemsLost = new ArrayList<>();

    private EntityStateUpdate(StateStore store, Catalog catalog, Entity entity, boolean countsCounterparts) {
        this.kind = entity.kind();
        this.countsCounterparts = countsCounterparts;
        cells = new StoredEntityCells(store, entity);
        activity = new EntityFeatureState(catalog, entity, cells);
        pairs = new UserItemRecordCache(store);
    }

    /** For an engine in which users' settlements {@link #reportUserCountChanges}. */
    public static EntityStateUpdate withUserCountsFromUsers(StateStore store, Catalog catalog, Entity entity) {
        return new EntityStateUpdate(store, catalog, entity, entity.kind() == EntityKind.SESSION);
    }

    /** For an engine in which an item has to count its users itself. */
    public static EntityStateUpdate standalone(StateStore store, Catalog catalog, Entity entity) {
        return new EntityStateUpdate(store, catalog, entity, entity.kind() != EntityKind.USER);
    }

    /** The signs are those of {@link EventLedgerEntry.Effects#applyDelta}. */
    public void apply(Event event, int inSets, int inCounts) {
        if (kind == EntityKind.USER) {
            changePairs(event, inSets, inCounts);
        }
        if (inCounts != 0 && countsCounterparts) {
            activity.apply(event, inCounts > 0 ? Delta.ADD : Delta.RETRACT);
        } else if (inCounts != 0) {
            activity.applyExceptCounterpart(event, inCounts > 0 ? Delta.ADD : Delta.RETRACT);
        }
    }

    /** {@code usersGained} is what users' settlements have found for an item. */
    public void finish(long usersGained) {
        activity.adjustCounterpartCount(usersGained + itemsGained.size() - itemsLost.size());
        pairs.save();
        cells.save();
    }

    /** {@code items} is told of each item that has gained this user, with 1, or lost it, with -1. */
    public void reportUserCountChanges(ObjIntConsumer<String> items) {
        itemsGained.forEach(item -> items.accept(item, 1));
        itemsLost.forEach(item -> items.accept(item, -1));
    }

    private void changePairs(Event event, int inSets, int inCounts) {
        for (EventSetMember named : EventSetMember.namedBy(event)) {
            EventSetMemberState member = pairs.member(named.key(), named.member());
            if (inSets > 0) {
                member.add(event.time());
            } else if (inSets < 0) {
                member.retract(event.time());
            }
        }
        if (inCounts != 0
                && pairs.of(requireNonNull(event.userId()), requireNonNull(event.itemId()))
                        .refer(inCounts)) {
            (inCounts > 0 ? itemsGained : itemsLost).add(event.itemId());
        }
    }
}
