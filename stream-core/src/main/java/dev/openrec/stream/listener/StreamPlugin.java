package dev.openrec.stream.listener;

import dev.openrec.core.serving.RedisWrite;
import dev.openrec.stream.runtime.StreamContext;
import dev.openrec.stream.state.DurableKeyValueStore;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/**
 * An optional feature that runs inside the stream. The plugin lasts as long as the process. Each time the stream starts
 * or restarts after an outage, the plugin supplies a new {@link StreamListener}.
 */
public interface StreamPlugin extends AutoCloseable {
    StreamPlugin NONE = (state, redis) -> StreamListener.NONE;

    /** Starts a plugin once the engine has locked its local state folder. */
    interface Factory {
        Factory NONE = (context, stateFolder, openStore) -> StreamPlugin.NONE;

        /** {@code openStore} opens a separate database in a given folder, for data that is too large for the heap. */
        StreamPlugin start(StreamContext context, Path stateFolder, Function<Path, DurableKeyValueStore> openStore);
    }

    /** Writes to Redis only while Redis has the stream's commit marker. */
    interface Sink {
        /** Returns once Redis has the writes, with their revision, which is greater than any earlier one. */
        long write(List<? extends RedisWrite> writes);
    }

    /** Called after the start-up checks have passed, and before any message is applied. */
    StreamListener newListener(ListenerState state, Sink redis);

    /** Describes the records that the listeners keep. When this text changes, the state is rebuilt from history. */
    default String stateLayout() {
        return "";
    }

    /** Called once, at the end of a run that stops when it has caught up, if everything was published. */
    default void finish() {}

    @Override
    default void close() {}
}
