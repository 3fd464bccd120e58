package dev.openrec.flink.serve;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.core.store.DirtyKey;
import dev.openrec.core.store.SceneItemSortKeys;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;

/** Keeps each scene's live items, newest first. No other operator adds to a {@code new:} set. */
final class SceneItemsStateHandler implements KeyedStateHandler {
    private static final String ITEMS = "items";

    private final NewItemsRule rule;
    /** By their {@link SceneItemSortKeys}. */
    private final MapState<byte[], byte[]> items;

    private final MapState<String, byte[]> sortKeys;

    SceneItemsStateHandler(KeyedStateStore state, NewItemsRule rule) {
        this.rule = rule;
        items = OrderedBytes.map(state, ITEMS);
        sortKeys = state.getMapState(
                new MapStateDescriptor<>("places", StringSerializer.INSTANCE, BytePrimitiveArraySerializer.INSTANCE));
    }

    /** Encodes the record that is sent to every scene that the item has ever named. */
    static byte[] changeOf(Mutation.OfProfile winner) {
        return MutationCodec.write(new ByteWriter().text(winner.identity()), winner)
                .toBytes();
    }

    @Override
    public String keyStateName() {
        return ITEMS;
    }

    @Override
    public void apply(String scene, List<byte[]> changes, Consumer<DirtyKey> onDirty) throws Exception {
        for (byte[] change : changes) {
            Mutation.OfProfile item = read(change);
            byte[] before = sortKeys.get(item.identity());
            byte[] sortKey = scene.equals(NewItemsRule.sceneOf(item))
                    ? SceneItemSortKeys.sortKeyOf(item).orElseThrow()
                    : null;
            if (before != null && !Arrays.equals(before, sortKey)) {
                items.remove(before);
                sortKeys.remove(item.identity());
                onDirty.accept(new DirtyKey.OfScene(scene));
            }
            if (sortKey != null) {
                items.put(sortKey, change);
                sortKeys.put(item.identity(), sortKey);
            }
            onDirty.accept(new DirtyKey.OfProfile(EntityType.ITEM, item.identity()));
        }
    }

    @Override
    public void write(String scene, List<DirtyKey> dirtyKeys, Output output) throws Exception {
        addItems(scene, dirtyKeys, output);
        addRanks(scene, 0, output);
    }

    @Override
    public void writeLive(String scene, List<DirtyKey> dirtyKeys, Output output) throws Exception {
        addItems(scene, dirtyKeys, output);
        if (dirtyKeys.contains(new DirtyKey.OfScene(scene))) {
            addRanks(scene, rule.firstRankAfter(dirtyKeys.size()), output);
        }
    }

    /** Writes the items beyond the limit too, because the set may hold any of them with an outdated score. */
    @Override
    public void writeAll(String scene, Output output) throws Exception {
        items.values().forEach(item -> output.add(new RedisWrite.OfNewItem(read(item), scene)));
    }

    private void addItems(String scene, List<DirtyKey> dirtyKeys, Output output) throws Exception {
        for (DirtyKey dirtyKey : dirtyKeys) {
            byte[] sortKey = dirtyKey instanceof DirtyKey.OfProfile item ? sortKeys.get(item.id()) : null;
            if (sortKey != null) {
                output.add(new RedisWrite.OfNewItem(read(items.get(sortKey)), scene));
            }
        }
    }

    /** Fills the room that departed items have left. An unlimited set already holds every item. */
    private void addRanks(String scene, long firstRank, Output output) throws Exception {
        if (rule.isLimited()) {
            rule.forEachInSet(
                    items.values().iterator(),
                    firstRank,
                    item -> output.add(new RedisWrite.OfNewItem(read(item), scene)));
        }
    }

    private static Mutation.OfProfile read(byte[] change) {
        ByteReader in = new ByteReader(change);
        return MutationCodec.readProfile(in, EntityType.ITEM, in.text());
    }
}
