package dev.openrec.runner.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.stream.state.DirtyKey;
import dev.openrec.stream.state.DirtyKeyCodec;
import dev.openrec.stream.state.PreviousWinner;
import dev.openrec.stream.state.ProfileLedgerEntry;
import dev.openrec.stream.state.SceneItemSortKeys;
import dev.openrec.stream.state.StateKeyPrefix;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Users and items, and each scene's live items from the newest down. */
public final class ProfileLedger implements WinnerLedger {
    private static final int PAGE = 1000;

    private final BufferedStateStore store;
    private final NewItemsRule rule;
    /** How many items may have left their place in each scene since it was last topped up. */
    private final Map<String, Long> departures = new HashMap<>();

    ProfileLedger(BufferedStateStore store, NewItemsRule rule) {
        this.store = store;
        this.rule = rule;
    }

    @Override
    public @Nullable PreviousWinner apply(PreparedMessage prepared, Consumer<DirtyKey> marks) {
        ProfileLedgerEntry arriving = ProfileLedgerEntry.of(prepared.message(), prepared.provenance());
        Mutation.OfProfile incoming = arriving.winner();
        DirtyKey.OfProfile target = new DirtyKey.OfProfile(incoming.type(), incoming.identity());
        ProfileLedgerEntry stored = find(target);
        if (incoming.scene() != null && (stored == null || !stored.scenesNamed().contains(incoming.scene()))) {
            store.put(DirtyKeyCodec.encode(new DirtyKey.OfScene(incoming.scene())), BufferedStateStore.EMPTY);
        }
        marks.accept(target);
        if (stored != null && !NewItemsRule.haveSameRank(stored.winner(), incoming)) {
            // Also for a loser: before a crash it may have come first, and pushed another item out.
            Stream.of(stored.winner(), incoming)
                    .flatMap(item -> Stream.ofNullable(NewItemsRule.sceneOf(item)))
                    .forEach(scene -> {
                        departures.merge(scene, 1L, Long::sum);
                        marks.accept(new DirtyKey.OfScene(scene));
                    });
        }
        ProfileLedgerEntry filed = arriving.resolveAgainst(stored);
        for (String scene : filed.scenesDroppedSince(stored)) {
            store.put(
                    droppedPrefix(scene)
                            .raw(incoming.identity().getBytes(UTF_8))
                            .toBytes(),
                    BufferedStateStore.EMPTY);
            marks.accept(new DirtyKey.OfScene(scene));
        }
        if (stored == null || !filed.winner().equals(stored.winner())) {
            if (stored != null) {
                SceneItemSortKeys.sortKeyOf(stored.winner()).ifPresent(store::remove);
            }
            SceneItemSortKeys.sortKeyOf(incoming).ifPresent(place -> store.put(place, BufferedStateStore.EMPTY));
        }
        store.put(DirtyKeyCodec.encode(target), filed.record());
        return stored == null ? null : stored.asPreviousWinner();
    }

    void publish(DirtyKey.OfProfile target, Consumer<RedisWrite> writes) {
        ProfileLedgerEntry filed = requireNonNull(find(target));
        String scene = NewItemsRule.sceneOf(filed.winner());
        writes.accept(filed.toWrite());
        if (scene != null) {
            writes.accept(new RedisWrite.OfNewItem(filed.winner(), scene));
        }
    }

    /** From any thread, while nothing changes the state. */
    public boolean isDeletedItem(String id) {
        byte[] stored = store.get(DirtyKeyCodec.encode(new DirtyKey.OfProfile(EntityType.ITEM, id)));
        return stored != null && ProfileLedgerEntry.isDeleted(stored);
    }

    /** Adds all the scene's newest items, whatever the set has been through. */
    void refill(String scene, Consumer<RedisWrite> writes) {
        addNewest(scene, 0, writes);
    }

    /** For a set that was right at the last flush. */
    void topUp(String scene, Consumer<RedisWrite> writes) {
        addNewest(scene, rule.firstRankAfter(requireNonNullElse(departures.remove(scene), 0L)), writes);
    }

    private void addNewest(String scene, long firstRank, Consumer<RedisWrite> writes) {
        removeDropped(scene, writes);
        SceneItemSortKeys order = SceneItemSortKeys.of(scene);
        BufferedStateStore.Scan places = store.scan(order.prefix(), order.end());
        for (long newer = 0; rule.isLimited() && rule.hasRoomAfter(newer); ) {
            List<byte[]> page = places.next((int) Math.min(PAGE, rule.maxItems() - newer));
            if (page.isEmpty()) {
                return;
            }
            for (byte[] place :
                    page.subList((int) Math.min(page.size(), Math.max(0, firstRank - newer)), page.size())) {
                ProfileLedgerEntry item =
                        requireNonNull(find(new DirtyKey.OfProfile(EntityType.ITEM, order.itemIdIn(place))));
                writes.accept(new RedisWrite.OfNewItem(item.winner(), scene));
            }
            newer += page.size();
        }
    }

    /** Takes out the items whose records no longer list this scene, and so cannot leave it by their own writes. */
    private void removeDropped(String scene, Consumer<RedisWrite> writes) {
        BufferedStateStore.Scan keys = store.scan(
                droppedPrefix(scene).toBytes(), droppedPrefix(scene).tag(0xFF).toBytes());
        for (List<byte[]> page = keys.next(PAGE); !page.isEmpty(); page = keys.next(PAGE)) {
            int prefixBytes = droppedPrefix(scene).size();
            for (byte[] key : page) {
                String id = new String(key, prefixBytes, key.length - prefixBytes, UTF_8);
                writes.accept(requireNonNull(find(new DirtyKey.OfProfile(EntityType.ITEM, id)))
                        .toWriteLeaving(List.of(scene)));
            }
        }
    }

    /** An item's id follows it. No key of {@link SceneItemSortKeys} begins with a null. */
    private static ByteWriter droppedPrefix(String scene) {
        return StateKeyPrefix.SCENE_ITEMS.key().text(null).text(scene);
    }

    private @Nullable ProfileLedgerEntry find(DirtyKey.OfProfile target) {
        byte[] stored = store.get(DirtyKeyCodec.encode(target));
        return stored == null ? null : ProfileLedgerEntry.read(stored, target.type(), target.id());
    }
}
