package dev.openrec.flink.serve;

import dev.openrec.core.message.EntityType;
import dev.openrec.flink.job.ParcelKeys;
import dev.openrec.stream.records.FiledProfile;
import dev.openrec.stream.records.Target;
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
record Profiles(ValueState<byte[]> filed, MapState<String, Boolean> dropped, MapState<String, Boolean> newlyDropped)
        implements Subject.FollowingUp {
    private static final String FILED = "filed";

    Profiles(KeyedStateStore state) {
        this(
                state.getState(new ValueStateDescriptor<>(FILED, BytePrimitiveArraySerializer.INSTANCE)),
                scenesIn(state, "dropped"),
                scenesIn(state, "newly-dropped"));
    }

    private static MapState<String, Boolean> scenesIn(KeyedStateStore state, String name) {
        return state.getMapState(new MapStateDescriptor<>(name, StringSerializer.INSTANCE, BooleanSerializer.INSTANCE));
    }

    @Override
    public String roll() {
        return FILED;
    }

    @Override
    public void take(String key, List<byte[]> changes, Consumer<Target> marks) throws Exception {
        byte[] last = changes.get(changes.size() - 1);
        if (ParcelKeys.typeIn(key) == EntityType.ITEM && read(key, last).mayHaveDroppedScenes()) {
            byte[] stored = filed.value();
            FiledProfile earlier = stored == null ? null : read(key, stored);
            for (byte[] change : changes) {
                FiledProfile next = read(key, change);
                for (String scene : next.scenesDroppedSince(earlier)) {
                    dropped.put(scene, true);
                    newlyDropped.put(scene, true);
                }
                earlier = next;
            }
        }
        filed.update(last);
        marks.accept(new Target.OfProfile(ParcelKeys.typeIn(key), ParcelKeys.idIn(key)));
    }

    @Override
    public void publish(String key, List<Target> inOrder, boolean live, Sink sink) throws Exception {
        write(key, newlyDropped, sink);
    }

    @Override
    public void publishWhole(String key, Sink sink) throws Exception {
        write(key, dropped, sink);
    }

    @Override
    public void published(String key, BiConsumer<String, byte[]> scenes) throws Exception {
        FiledProfile profile = read(key, filed.value());
        byte[] change = Scenes.changeOf(profile.winner());
        profile.scenesNamed().forEach(scene -> scenes.accept(scene, change));
        if (profile.mayHaveDroppedScenes()) {
            newlyDropped.keys().forEach(scene -> scenes.accept(scene, change));
            newlyDropped.clear();
        }
    }

    private void write(String key, MapState<String, Boolean> otherScenes, Sink sink) throws Exception {
        FiledProfile profile = read(key, filed.value());
        sink.add(profile.write());
        if (profile.mayHaveDroppedScenes()) {
            otherScenes.keys().forEach(scene -> sink.add(profile.writeLeaving(List.of(scene))));
        }
    }

    private static FiledProfile read(String key, byte[] record) {
        return FiledProfile.read(record, ParcelKeys.typeIn(key), ParcelKeys.idIn(key));
    }
}
