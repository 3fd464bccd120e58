package dev.openrec.flink.serve;

import dev.openrec.core.message.EntityType;
import dev.openrec.flink.job.FlinkRecordKeys;
import dev.openrec.stream.state.DirtyKey;
import dev.openrec.stream.state.ProfileLedgerEntry;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.BooleanSerializer;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;

/**
 * Users and items. A scene hears of an item only once Redis has it, since only then can it be added to a set.
 *
 * @param dropped the scenes that an item's record has ceased to list
 * @param newlyDropped those of them that have been dropped since the item was last published
 */
record ProfileStateHandler(
        ValueState<byte[]> filed, MapState<String, Boolean> dropped, MapState<String, Boolean> newlyDropped)
        implements KeyedStateHandler.FollowingUp {
    private static final String FILED = "filed";

    ProfileStateHandler(KeyedStateStore state) {
        this(
                state.getState(new ValueStateDescriptor<>(FILED, BytePrimitiveArraySerializer.INSTANCE)),
                scenesIn(state, "dropped"),
                scenesIn(state, "newly-dropped"));
    }

    private static MapState<String, Boolean> scenesIn(KeyedStateStore state, String name) {
        return state.getMapState(new MapStateDescriptor<>(name, StringSerializer.INSTANCE, BooleanSerializer.INSTANCE));
    }

    @Override
    public String keyStateName() {
        return FILED;
    }

    @Override
    public void apply(String key, List<byte[]> changes, Consumer<DirtyKey> marks) throws Exception {
        byte[] last = changes.get(changes.size() - 1);
        if (FlinkRecordKeys.typeIn(key) == EntityType.ITEM && read(key, last).mayHaveDroppedScenes()) {
            byte[] stored = filed.value();
            ProfileLedgerEntry earlier = stored == null ? null : read(key, stored);
            for (byte[] change : changes) {
                ProfileLedgerEntry next = read(key, change);
                for (String scene : next.scenesDroppedSince(earlier)) {
                    dropped.put(scene, true);
                    newlyDropped.put(scene, true);
                }
                earlier = next;
            }
        }
        filed.update(last);
        marks.accept(new DirtyKey.OfProfile(FlinkRecordKeys.typeIn(key), FlinkRecordKeys.idIn(key)));
    }

    @Override
    public void publish(String key, List<DirtyKey> inOrder, boolean live, Sink sink) throws Exception {
        write(key, newlyDropped, sink);
    }

    @Override
    public void publishWhole(String key, Sink sink) throws Exception {
        write(key, dropped, sink);
    }

    @Override
    public void published(String key, BiConsumer<String, byte[]> scenes) throws Exception {
        ProfileLedgerEntry profile = read(key, filed.value());
        byte[] change = SceneItemsStateHandler.changeOf(profile.winner());
        profile.scenesNamed().forEach(scene -> scenes.accept(scene, change));
        if (profile.mayHaveDroppedScenes()) {
            newlyDropped.keys().forEach(scene -> scenes.accept(scene, change));
            newlyDropped.clear();
        }
    }

    private void write(String key, MapState<String, Boolean> otherScenes, Sink sink) throws Exception {
        ProfileLedgerEntry profile = read(key, filed.value());
        sink.add(profile.toWrite());
        if (profile.mayHaveDroppedScenes()) {
            otherScenes.keys().forEach(scene -> sink.add(profile.toWriteLeaving(List.of(scene))));
        }
    }

    private static ProfileLedgerEntry read(String key, byte[] record) {
        return ProfileLedgerEntry.read(record, FlinkRecordKeys.typeIn(key), FlinkRecordKeys.idIn(key));
    }
}
