package dev.openrec.stream.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.NewItems;
import dev.openrec.core.serving.Write;
import dev.openrec.stream.records.FiledProfile;
import dev.openrec.stream.records.Met;
import dev.openrec.stream.records.ScenePlaces;
import dev.openrec.stream.records.Space;
import dev.openrec.stream.records.Target;
import dev.openrec.stream.records.TargetKeys;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Users and items, and each scene's live items from the newest down. */
final class ProfileLedger implements Ledger {
    private static final int PAGE = 1000;

    private final Staged store;
    private final NewItems rule;
    /** How many items may have left their place in each scene since it was last topped up. */
    private final Map<String, Long> departures = new HashMap<>();

    ProfileLedger(Staged store, NewItems rule) {
        this.store = store;
        this.rule = rule;
    }

    @Override
    public @Nullable Met apply(Arrived arrived, Consumer<Target> marks) {
        FiledProfile arriving = FiledProfile.of(arrived.message(), arrived.standing());
        Mutation.OfProfile incoming = arriving.winner();
        Target.OfProfile target = new Target.OfProfile(incoming.type(), incoming.identity());
        FiledProfile stored = find(target);
        if (incoming.scene() != null && (stored == null || !stored.scenesNamed().contains(incoming.scene()))) {
            store.put(TargetKeys.of(new Target.OfScene(incoming.scene())), Staged.NOTHING);
        }
        marks.accept(target);
        if (stored != null && !NewItems.placeAlike(stored.winner(), incoming)) {
            // Also for a loser: before a crash it may have come first, and pushed another item out.
            Stream.of(stored.winner(), incoming)
                    .flatMap(item -> Stream.ofNullable(NewItems.sceneOf(item)))
                    .forEach(scene -> {
                        departures.merge(scene, 1L, Long::sum);
                        marks.accept(new Target.OfScene(scene));
                    });
        }
        FiledProfile filed = arriving.meet(stored);
        for (String scene : filed.scenesDroppedSince(stored)) {
            store.put(
                    droppedPrefix(scene)
                            .raw(incoming.identity().getBytes(UTF_8))
                            .toBytes(),
                    Staged.NOTHING);
            marks.accept(new Target.OfScene(scene));
        }
        if (stored == null || !filed.winner().equals(stored.winner())) {
            if (stored != null) {
                ScenePlaces.placeOf(stored.winner()).ifPresent(store::remove);
            }
            ScenePlaces.placeOf(incoming).ifPresent(place -> store.put(place, Staged.NOTHING));
        }
        store.put(TargetKeys.of(target), filed.record());
        return stored == null ? null : stored.met();
    }

    void publish(Target.OfProfile target, Consumer<Write> writes) {
        FiledProfile filed = requireNonNull(find(target));
        String scene = NewItems.sceneOf(filed.winner());
        writes.accept(filed.write());
        if (scene != null) {
            writes.accept(new Write.OfNewItem(filed.winner(), scene));
        }
    }

    /** From any thread, while nothing changes the state. */
    boolean isDeletedItem(String id) {
        byte[] stored = store.get(TargetKeys.of(new Target.OfProfile(EntityType.ITEM, id)));
        return stored != null && FiledProfile.isDeleted(stored);
    }

    /** Adds all the scene's newest items, whatever the set has been through. */
    void refill(String scene, Consumer<Write> writes) {
        addNewest(scene, 0, writes);
    }

    /** For a set that was right at the last flush. */
    void topUp(String scene, Consumer<Write> writes) {
        addNewest(scene, rule.firstRankAfter(requireNonNullElse(departures.remove(scene), 0L)), writes);
    }

    private void addNewest(String scene, long firstRank, Consumer<Write> writes) {
        removeDropped(scene, writes);
        ScenePlaces order = ScenePlaces.of(scene);
        Staged.Scan places = store.scan(order.prefix(), order.end());
        for (long newer = 0; rule.isLimited() && rule.hasRoomAfter(newer); ) {
            List<byte[]> page = places.next((int) Math.min(PAGE, rule.maxItems() - newer));
            if (page.isEmpty()) {
                return;
            }
            for (byte[] place :
                    page.subList((int) Math.min(page.size(), Math.max(0, firstRank - newer)), page.size())) {
                FiledProfile item = requireNonNull(find(new Target.OfProfile(EntityType.ITEM, order.itemAt(place))));
                writes.accept(new Write.OfNewItem(item.winner(), scene));
            }
            newer += page.size();
        }
    }

    /** Takes out the items whose records no longer list this scene, and so cannot leave it by their own writes. */
    private void removeDropped(String scene, Consumer<Write> writes) {
        Staged.Scan keys = store.scan(
                droppedPrefix(scene).toBytes(), droppedPrefix(scene).tag(0xFF).toBytes());
        for (List<byte[]> page = keys.next(PAGE); !page.isEmpty(); page = keys.next(PAGE)) {
            int prefixBytes = droppedPrefix(scene).size();
            for (byte[] key : page) {
                String id = new String(key, prefixBytes, key.length - prefixBytes, UTF_8);
                writes.accept(requireNonNull(find(new Target.OfProfile(EntityType.ITEM, id)))
                        .writeLeaving(List.of(scene)));
            }
        }
    }

    /** An item's id follows it. No key of {@link ScenePlaces} begins with a null. */
    private static ByteWriter droppedPrefix(String scene) {
        return Space.SCENE_ITEMS.key().text(null).text(scene);
    }

    private @Nullable FiledProfile find(Target.OfProfile target) {
        byte[] stored = store.get(TargetKeys.of(target));
        return stored == null ? null : FiledProfile.read(stored, target.type(), target.id());
    }
}
