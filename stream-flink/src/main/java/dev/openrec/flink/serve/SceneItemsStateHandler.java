package dev.openrec.flink.serve;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.stream.state.DirtyKey;
import dev.openrec.stream.state.SceneItemSortKeys;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;

/** Each scene's live items from the newest down. Nothing else adds to its {@code new:} set. */
final class SceneItemsStateHandler implements KeyedStateHandler {
    private static final String ITEMS = "items";

    private final NewItemsRule rule;
    /** By their places. */
    private final MapState<byte[], byte[]> items;

    private final MapState<String, byte[]> places;

    SceneItemsStateHandler(KeyedStateStore state, NewItemsRule rule) {
        this.rule = rule;
        items = OrderedBytes.map(state, ITEMS);
        places = state.getMapState(
                new MapStateDescriptor<>("places", StringSerializer.INSTANCE, BytePrimitiveArraySerializer.INSTANCE));
    }

    /** For each scene that the item has ever named. */
    static byte[] changeOf(Mutation.OfProfile winner) {
        return MutationCodec.write(new ByteWriter().text(winner.identity()), winner)
                .toBytes();
    }

    @Override
    public String keyStateName() {
        return ITEMS;
    }

    @Override
    public void apply(String scene, List<byte[]> changes, Consumer<DirtyKey> marks) throws Exception {
        for (byte[] change : changes) {
            Mutation.OfProfile item = read(change);
            byte[] before = places.get(item.identity());
            byte[] place = scene.equals(NewItemsRule.sceneOf(item))
                    ? SceneItemSortKeys.sortKeyOf(item).orElseThrow()
                    : null;
            if (before != null && !Arrays.equals(before, place)) {
                items.remove(before);
                places.remove(item.identity());
                marks.accept(new DirtyKey.OfScene(scene));
            }
            if (place != null) {
                items.put(place, change);
                places.put(item.identity(), place);
            }
            marks.accept(new DirtyKey.OfProfile(EntityType.ITEM, item.identity()));
        }
    }

    @Override
    public void publish(String scene, List<DirtyKey> inOrder, boolean live, Sink sink) throws Exception {
        for (DirtyKey dirtyKey : inOrder) {
            byte[] place = dirtyKey instanceof DirtyKey.OfProfile item ? places.get(item.id()) : null;
            if (place != null) {
                sink.add(new RedisWrite.OfNewItem(read(items.get(place)), scene));
            }
        }
        if (rule.isLimited() && (!live || inOrder.contains(new DirtyKey.OfScene(scene)))) {

            addRanks(scene, live ? rule.firstRankAfter(inOrder.size()) : 0, rule.maxItems(), sink);
        }
    }

    /** Older items too, since the set may hold any of them with an earlier score. */
    @Override
    public void publishWhole(String scene, Sink sink) throws Exception {
        addRanks(scene, 0, Long.MAX_VALUE, sink);
    }

    private void addRanks(String scene, long from, long to, Sink sink) throws Exception {
        Iterator<Map.Entry<byte[], byte[]>> newestFirst = items.iterator();
        for (long rank = 0; rank < to && newestFirst.hasNext(); rank++) {
            Map.Entry<byte[], byte[]> item = newestFirst.next();
            if (rank >= from) {
                sink.add(new RedisWrite.OfNewItem(read(item.getValue()), scene));
            }
        }
    }

    private static Mutation.OfProfile read(byte[] change) {
        ByteReader in = new ByteReader(change);
        return MutationCodec.readProfile(in, EntityType.ITEM, in.text());
    }
}
