package dev.openrec.flink.serve;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.store.DirtyKey;
import dev.openrec.flink.job.FlinkRecordKeys;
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
 * Keeps the winning profile of each user and item. An item is passed on to its scenes only after Redis has the item,
 * because Redis adds an item to a {@code new:} set only if it holds that version of the item.
 *
 * @param dropped the scenes that the item's ledger entry has stopped listing
 * @param newlyDropped the scenes that were dropped since the item was last written
 */
record ProfileStateHandler(
        ValueState<byte[]> entry, MapState<String, Boolean> dropped, MapState<String, Boolean> newlyDropped)
        implements KeyedStateHandler.WriteListener {
    private static final String ENTRY_STATE = "filed";

    ProfileStateHandler(KeyedStateStore state) {
        this(
                state.getState(new ValueStateDescriptor<>(ENTRY_STATE, BytePrimitiveArraySerializer.INSTANCE)),
                scenesIn(state, "dropped"),
                scenesIn(state, "newly-dropped"));
    }

    private static MapState<String, Boolean> scenesIn(KeyedStateStore state, String name) {
        return state.getMapState(new MapStateDescriptor<>(name, StringSerializer.INSTANCE, BooleanSerializer.INSTANCE));
    }

    @Override
    public String keyStateName() {
        return ENTRY_STATE;
    }

    @Override
    public void apply(String key, List<byte[]> changes, Consumer<DirtyKey> onDirty) throws Exception {
        byte[] last = changes.get(changes.size() - 1);
        if (FlinkRecordKeys.typeIn(key) == EntityType.ITEM && read(key, last).mayHaveDroppedScenes()) {
            byte[] stored = entry.value();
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
        entry.update(last);
        onDirty.accept(new DirtyKey.OfProfile(FlinkRecordKeys.typeIn(key), FlinkRecordKeys.idIn(key)));
    }

    @Override
    public void write(String key, List<DirtyKey> dirtyKeys, Output output) throws Exception {
        writeProfile(key, newlyDropped, output);
    }

    @Override
    public void writeAll(String key, Output output) throws Exception {
        writeProfile(key, dropped, output);
    }

    @Override
    public void onWritten(String key, BiConsumer<String, byte[]> scenes) throws Exception {
        ProfileLedgerEntry profile = read(key, entry.value());
        byte[] change = SceneItemsStateHandler.changeOf(profile.winner());
        profile.scenesNamed().forEach(scene -> scenes.accept(scene, change));
        if (profile.mayHaveDroppedScenes()) {
            newlyDropped.keys().forEach(scene -> scenes.accept(scene, change));
            newlyDropped.clear();
        }
    }

    private void writeProfile(String key, MapState<String, Boolean> otherScenes, Output output) throws Exception {
        ProfileLedgerEntry profile = read(key, entry.value());
        output.add(profile.toWrite());
        if (profile.mayHaveDroppedScenes()) {
            otherScenes.keys().forEach(scene -> output.add(profile.toWriteLeaving(List.of(scene))));
        }
    }

    private static ProfileLedgerEntry read(String key, byte[] record) {
        return ProfileLedgerEntry.read(record, FlinkRecordKeys.typeIn(key), FlinkRecordKeys.idIn(key));
    }
}
