package dev.openrec.stream.records;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.Event;
import dev.openrec.core.serving.SetMember;
import dev.openrec.core.state.ActivityState;
import dev.openrec.core.state.MemberState;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjIntConsumer;

/** One entity taking some of its steps. It changes no record before {@link #finish}. */
public final class Settlement {
    private final EntityKind kind;
    private final boolean countsCounterparts;
    private final OwnerCells cells;
    private final ActivityState activity;
    private final Pairs pairs;
    private final List<String> itemsGained = new ArrayList<>();
    private final List<String> itemsLost = new ArrayList<>();

    private Settlement(Records store, Catalog catalog, Entity entity, boolean countsCounterparts) {
        this.kind = entity.kind();
        this.countsCounterparts = countsCounterparts;
        cells = new OwnerCells(store, entity);
        activity = new ActivityState(catalog, entity, cells);
        pairs = new Pairs(store);
    }

    /** For an engine in which users' settlements {@link #tellItems}. */
    public static Settlement besideOthers(Records store, Catalog catalog, Entity entity) {
        return new Settlement(store, catalog, entity, entity.kind() == EntityKind.SESSION);
    }

    /** For an engine in which an item has to count its users itself. */
    public static Settlement alone(Records store, Catalog catalog, Entity entity) {
        return new Settlement(store, catalog, entity, entity.kind() != EntityKind.USER);
    }

    /** The signs are those of {@link FiledEvent.Effects#step}. */
    public void take(Event event, int inSets, int inCounts) {
        if (kind == EntityKind.USER) {
            changePairs(event, inSets, inCounts);
        }
        if (inCounts != 0 && countsCounterparts) {
            activity.change(event, inCounts);
        } else if (inCounts != 0) {
            activity.changeAllButCounterparts(event, inCounts);
        }
    }

    /** {@code usersGained} is what users' settlements have found for an item. */
    public void finish(long usersGained) {
        activity.changeCounterparts(usersGained + itemsGained.size() - itemsLost.size());
        pairs.stage();
        cells.stage();
    }

    /** {@code items} is told of each item that has gained this user, with 1, or lost it, with -1. */
    public void tellItems(ObjIntConsumer<String> items) {
        itemsGained.forEach(item -> items.accept(item, 1));
        itemsLost.forEach(item -> items.accept(item, -1));
    }

    private void changePairs(Event event, int inSets, int inCounts) {
        for (SetMember named : SetMember.namedBy(event)) {
            MemberState member = pairs.member(named.key(), named.member());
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
