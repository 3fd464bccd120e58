package dev.openrec.core.store;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.Event;
import dev.openrec.core.serving.EventSetMember;
import dev.openrec.core.state.AddOrRetract;
import dev.openrec.core.state.EntityFeatureState;
import dev.openrec.core.state.EventSetMemberState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/** Applies a series of event deltas to one entity's state. Nothing is written before {@link #finish}. */
public final class EntityStateUpdater {
    private final StateStore store;
    private final EntityKind kind;
    private final boolean countsCounterparts;
    private final StoredEntityCells cells;
    private final EntityFeatureState features;
    private final UserItemRecordCache userItems;
    private final List<String> itemsGained = new ArrayList<>();
    private final List<String> itemsLost = new ArrayList<>();

    /** The change in size of each event set that the events name; null unless the state keeps {@link EventSetSize}s. */
    private @Nullable Map<String, Long> growthBySet;

    private EntityStateUpdater(StateStore store, Catalog catalog, EntityRef entity, boolean countsCounterparts) {
        this.store = store;
        this.kind = entity.kind();
        this.countsCounterparts = countsCounterparts;
        cells = new StoredEntityCells(store, entity);
        features = EntityFeatureState.open(catalog, entity, cells);
        userItems = new UserItemRecordCache(store);
    }

    /** For an engine that passes each user's {@link #reportUserCountChanges} on to the items' updates. */
    public static EntityStateUpdater withUserCountsFromUsers(StateStore store, Catalog catalog, EntityRef entity) {
        return new EntityStateUpdater(store, catalog, entity, entity.kind().equals(EntityKind.SESSION));
    }

    /** For an engine in which an item has to count its users itself. */
    public static EntityStateUpdater standalone(StateStore store, Catalog catalog, EntityRef entity) {
        return new EntityStateUpdater(store, catalog, entity, !entity.kind().equals(EntityKind.USER));
    }

    /** Works as {@link #standalone}, and also keeps the {@link EventSetSize}s. */
    public static EntityStateUpdater forGeneration(StateStore store, Catalog catalog, EntityRef entity) {
        EntityStateUpdater updater = standalone(store, catalog, entity);
        updater.growthBySet = new HashMap<>();
        return updater;
    }

    /** Whether the store had no record of the entity when this update began. */
    public boolean isNewEntity() {
        return cells.isNew();
    }

    public long eventCount() {
        return features.eventCount();
    }

    public void apply(Event event, EventDelta delta) {
        if (kind.equals(EntityKind.USER)) {
            updateUserItems(event, delta);
        }
        if (delta.counts != null && countsCounterparts) {
            features.apply(event, delta.counts);
        } else if (delta.counts != null) {
            features.applyExceptCounterpart(event, delta.counts);
        }
    }

    /** Writes the state. For an item, {@code usersGained} is the sum of what users' updates have reported. */
    public void finish(long usersGained) {
        features.adjustCounterpartCount(usersGained + itemsGained.size() - itemsLost.size());
        features.save();
        userItems.save();
        cells.save();
        if (growthBySet != null) {
            growthBySet.forEach((set, growth) -> EventSetSize.add(store, set, growth));
        }
    }

    /** Reports each item that has gained this user, with 1, and each that has lost this user, with -1. */
    public void reportUserCountChanges(ObjIntConsumer<String> items) {
        itemsGained.forEach(item -> items.accept(item, 1));
        itemsLost.forEach(item -> items.accept(item, -1));
    }

    private void updateUserItems(Event event, EventDelta delta) {
        for (EventSetMember named : EventSetMember.namedBy(event)) {
            EventSetMemberState member = userItems.member(named.key(), named.member());
            boolean wasEmpty = growthBySet != null && member.isEmpty();
            if (delta.sets == AddOrRetract.ADD) {
                member.add(event.time());
            } else if (delta.sets == AddOrRetract.RETRACT) {
                member.retract(event.time());
            }
            if (growthBySet != null) {
                growthBySet.merge(named.key(), (wasEmpty ? 1L : 0L) - (member.isEmpty() ? 1 : 0), Long::sum);
            }
        }
        if (delta.counts != null
                && userItems
                        .of(requireNonNull(event.userId()), requireNonNull(event.itemId()))
                        .countEvent(delta.counts)) {
            (delta.counts == AddOrRetract.ADD ? itemsGained : itemsLost).add(event.itemId());
        }
    }
}
