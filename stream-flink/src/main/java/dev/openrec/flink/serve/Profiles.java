package dev.openrec.flink.serve;

import dev.openrec.flink.job.ParcelKeys;
import dev.openrec.stream.records.FiledProfile;
import dev.openrec.stream.records.Target;
import java.io.IOException;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;

/** Users and items. A scene hears of an item only once Redis has it, since only then can it be added to a set. */
record Profiles(ValueState<byte[]> filed) implements Subject.FollowingUp {
    private static final String FILED = "filed";

    Profiles(KeyedStateStore state) {
        this(state.getState(new ValueStateDescriptor<>(FILED, BytePrimitiveArraySerializer.INSTANCE)));
    }

    @Override
    public String roll() {
        return FILED;
    }

    @Override
    public void take(String key, List<byte[]> changes, Consumer<Target> marks) throws IOException {
        filed.update(changes.get(changes.size() - 1));
        marks.accept(new Target.OfProfile(ParcelKeys.typeIn(key), ParcelKeys.idIn(key)));
    }

    @Override
    public void publish(String key, List<Target> inOrder, boolean live, Sink sink) throws IOException {
        publishWhole(key, sink);
    }

    @Override
    public void publishWhole(String key, Sink sink) throws IOException {
        sink.add(read(key).write());
    }

    @Override
    public void published(String key, BiConsumer<String, byte[]> scenes) throws IOException {
        FiledProfile profile = read(key);
        profile.scenesNamed().forEach(scene -> scenes.accept(scene, Scenes.changeOf(profile.winner())));
    }

    private FiledProfile read(String key) throws IOException {
        return FiledProfile.read(filed.value(), ParcelKeys.typeIn(key), ParcelKeys.idIn(key));
    }
}
