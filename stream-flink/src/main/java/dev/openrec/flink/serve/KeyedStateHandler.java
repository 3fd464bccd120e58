package dev.openrec.flink.serve;

import dev.openrec.core.serving.HBaseEntityRow;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.stream.state.DirtyKey;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** What one kind of key keeps and serves. Each call is for Flink's current key. */
interface KeyedStateHandler {
    /** Where a key's values go. */
    interface Sink {
        void add(RedisWrite write);

        void add(HBaseEntityRow row);

        /** The key has tiles, which must be published again before they expire. */
        void renew();
    }

    /** The name of a state in which every key that serves anything has an entry. */
    String keyStateName();

    /** Takes parcels' bodies, in the order that they came, and tells of all that they name. */
    void apply(String key, List<byte[]> changes, Consumer<DirtyKey> marks) throws Exception;

    /** {@code live} is whether the stores have had all changes but those that named these targets. */
    void publish(String key, List<DirtyKey> inOrder, boolean live, Sink sink) throws Exception;

    void publishWhole(String key, Sink sink) throws Exception;

    /** What {@link Sink#renew} has asked for. */
    default List<DirtyKey> snapshotsOf(String key) throws Exception {
        return List.of();
    }

    /** A subject with work to do once the stores hold a key as its state has it. */
    interface FollowingUp extends KeyedStateHandler {
        void published(String key, BiConsumer<String, byte[]> downstream) throws Exception;
    }
}
