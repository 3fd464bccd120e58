package dev.openrec.runner.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.core.store.DirtyKey;
import dev.openrec.core.store.DirtyKeyCodec;
import dev.openrec.core.store.SceneItemSortKeys;
import dev.openrec.core.store.StateKeyPrefix;
import dev.openrec.stream.state.DurableKeyValueStore;
import dev.openrec.stream.state.PreviousWinner;
import dev.openrec.stream.state.ProfileLedgerEntry;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Stores the winner of each user and item, and an index of each scene's live items, newest first. */
final class ProfileLedger {

    private final BufferedStateStore store;
    private final NewItemsRule rule;
    /** For each scene, how many items may have left it or changed rank since it was last topped up. */
    private final Map<String, Long> departures = new HashMap<>();

    ProfileLedger(BufferedStateStore store, NewItemsRule rule) {
        this.store = store;
        this.rule = rule;
    }

    /** Like {@link EventLedger#apply}, for a user or an item. */
    @Nullable
    PreviousWinner apply(MessageWithLedgerLookup prepared, Consumer<DirtyKey> onDirty) {
        ProfileLedgerEntry arriving = ProfileLedgerEntry.of(prepared.message(), prepared.provenance());
        Mutation.OfProfile incoming = arriving.winner();
        DirtyKey.OfProfile profileKey = new DirtyKey.OfProfile(incoming.type(), incoming.identity());
        ProfileLedgerEntry stored = find(profileKey);
        if (incoming.scene() != null && (stored == null || !stored.scenesNamed().contains(incoming.scene()))) {
            store.put(DirtyKeyCodec.encode(new DirtyKey.OfScene(incoming.scene())), BufferedStateStore.EMPTY);
        }
        onDirty.accept(profileKey);
        if (stored != null && !NewItemsRule.haveSameRank(stored.winner(), incoming)) {
            // Do this for a losing mutation too: before a crash it may have been flushed first, and pushed another item
            // out of the set.
            Stream.of(stored.winner(), incoming)
                    .flatMap(item -> Stream.ofNullable(NewItemsRule.sceneOf(item)))
                    .forEach(scene -> {
                        departures.merge(scene, 1L, Long::sum);
                        onDirty.accept(new DirtyKey.OfScene(scene));
                    });
        }
        ProfileLedgerEntry entry = arriving.resolveAgainst(stored);
        for (String scene : entry.scenesDroppedSince(stored)) {
            store.put(
                    droppedPrefix(scene)
                            .raw(incoming.identity().getBytes(UTF_8))
                            .toBytes(),
                    BufferedStateStore.EMPTY);
            onDirty.accept(new DirtyKey.OfScene(scene));
        }
        if (stored == null || !entry.winner().equals(stored.winner())) {
            if (stored != null) {
                SceneItemSortKeys.sortKeyOf(stored.winner()).ifPresent(store::remove);
            }
            SceneItemSortKeys.sortKeyOf(incoming).ifPresent(sortKey -> store.put(sortKey, BufferedStateStore.EMPTY));
        }
        store.put(DirtyKeyCodec.encode(profileKey), entry.record());
        return stored == null ? null : stored.asPreviousWinner();
    }

    @Nullable
    PreviousWinner winnerOf(EntityType type, String id) {
        ProfileLedgerEntry stored = find(new DirtyKey.OfProfile(type, id));
        return stored == null ? null : stored.asPreviousWinner();
    }

    void buildWrites(DirtyKey.OfProfile profileKey, Consumer<RedisWrite> writes) {
        ProfileLedgerEntry entry = requireNonNull(find(profileKey));
        String scene = NewItemsRule.sceneOf(entry.winner());
        writes.accept(entry.toWrite());
        if (scene != null) {
            writes.accept(new RedisWrite.OfNewItem(entry.winner(), scene));
        }
    }

    /** Writes all of the scene's newest items, whatever the set in Redis holds. */
    void refill(String scene, Consumer<RedisWrite> writes) {
        addNewest(scene, 0, writes);
    }

    /** Writes only the items that may have moved into the set. The set must have been right at the last flush. */
    void topUp(String scene, Consumer<RedisWrite> writes) {
        addNewest(scene, rule.firstRankAfter(requireNonNullElse(departures.remove(scene), 0L)), writes);
    }

    private void addNewest(String scene, long firstRank, Consumer<RedisWrite> writes) {
        removeDropped(scene, writes);
        if (rule.isLimited()) {
            SceneItemSortKeys order = SceneItemSortKeys.of(scene);
            Iterator<DurableKeyValueStore.Entry> newestFirst = store.scan(order.prefix(), order.end()).stream(
                            Math.min(BufferedStateStore.Scan.PAGE, rule.maxItems()))
                    .iterator();
            rule.forEachInSet(
                    newestFirst,
                    firstRank,
                    entry -> writes.accept(new RedisWrite.OfNewItem(
                            item(order.itemIdIn(entry.key())).winner(), scene)));
        }
    }

    /** Removes the items whose ledger entries have dropped this scene, since their own writes cannot do it. */
    private void removeDropped(String scene, Consumer<RedisWrite> writes) {
        byte[] prefix = droppedPrefix(scene).toBytes();
        store.scan(prefix, droppedPrefix(scene).tag(0xFF).toBytes()).forEach(entry -> {
            String id = new String(entry.key(), prefix.length, entry.key().length - prefix.length, UTF_8);
            writes.accept(item(id).toWriteLeaving(List.of(scene)));
        });
    }

    private ProfileLedgerEntry item(String id) {
        return requireNonNull(find(new DirtyKey.OfProfile(EntityType.ITEM, id)));
    }

    /**
     * The key prefix of the items whose ledger entries no longer list the scene. The null text keeps these keys apart
     * from the {@link SceneItemSortKeys}.
     */
    private static ByteWriter droppedPrefix(String scene) {
        return StateKeyPrefix.SCENE_ITEMS.key().text(null).text(scene);
    }

    private @Nullable ProfileLedgerEntry find(DirtyKey.OfProfile profileKey) {
        byte[] stored = store.get(DirtyKeyCodec.encode(profileKey));
        return stored == null ? null : ProfileLedgerEntry.read(stored, profileKey.type(), profileKey.id());
    }
}
