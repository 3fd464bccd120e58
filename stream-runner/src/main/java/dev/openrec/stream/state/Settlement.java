package dev.openrec.stream.state;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.codec.MutationCodec;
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

/** One entity taking some of its steps. It only reads the state until it is handed in, so any thread may do it. */
final class Settlement {
    private final EntityKind kind;
    private final Draft draft;
    private final OwnerCells cells;
    private final ActivityState activity;
    private final Pairs pairs;
    private final List<String> itemsGained = new ArrayList<>();
    private final List<String> itemsLost = new ArrayList<>();

    Settlement(Staged store, Catalog catalog, Entity entity) {
        kind = entity.kind();
        draft = Draft.forChanging(store);
        cells = new OwnerCells(draft, entity);
        activity = new ActivityState(catalog, entity, cells);
        pairs = new Pairs(draft);
    }

    void take(Unsettled.Step step) {
        Event event = MutationCodec.readEvent(new ByteReader(step.event()));
        if (kind == EntityKind.USER) {
            changePairs(event, step);
        }
        if (step.inCounts() != 0 && kind == EntityKind.SESSION) {
            activity.change(event, step.inCounts());
        } else if (step.inCounts() != 0) {
            activity.changeAllButCounterparts(event, step.inCounts());
        }
    }

    /** {@code usersGained} is what users' settlements have found for an item. */
    void finish(long usersGained) {
        activity.changeCounterparts(usersGained + itemsGained.size() - itemsLost.size());
        pairs.stage();
        cells.stage();
    }

    /** {@code items} is told of each item that has gained this user, with 1, or lost it, with -1. */
    void handIn(ObjIntConsumer<String> items) {
        draft.handIn();
        itemsGained.forEach(item -> items.accept(item, 1));
        itemsLost.forEach(item -> items.accept(item, -1));
    }

    private void changePairs(Event event, Unsettled.Step step) {
        for (SetMember named : SetMember.namedBy(event)) {
            MemberState member = pairs.member(named.key(), named.member());
            if (step.inSets() > 0) {
                member.add(event.time());
            } else if (step.inSets() < 0) {
                member.retract(event.time());
            }
        }
        if (step.inCounts() != 0
                && pairs.of(requireNonNull(event.userId()), requireNonNull(event.itemId()))
                        .refer(step.inCounts())) {
            (step.inCounts() > 0 ? itemsGained : itemsLost).add(event.itemId());
        }
    }
}
