package dev.openrec.runner.standby;

import dev.openrec.core.feature.Catalog;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.core.store.DirtyKey;
import dev.openrec.runner.input.HistoryToStateLoader;
import dev.openrec.runner.state.LightEngineState;
import dev.openrec.runner.state.SeedLoader;
import dev.openrec.stream.folder.StreamDataFolder;
import dev.openrec.stream.folder.UnreadHistory;
import dev.openrec.stream.listener.StreamListener;
import dev.openrec.stream.listener.StreamPlugin;
import dev.openrec.stream.runtime.StopSignal;
import dev.openrec.stream.runtime.StreamContext;
import dev.openrec.stream.state.DurableKeyValueStore;
import dev.openrec.stream.state.StateContentSettings;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;

/**
 * Fills an empty state from history, while the stream runs on another one. The result has no Kafka offsets and no commit
 * marker, so an attempt that starts from it resumes from the data folder's offsets and publishes every key.
 *
 * @param folder is not shared with the stream's main thread
 */
public record StandbyStateLoader(
        StreamDataFolder folder, StreamPlugin plugin, StreamContext context, StopSignal cancelled) {
    /** The live state keeps all of its memory, so the standby state takes only this fraction of that. */
    private static final int MEMORY_DIVISOR = 4;

    /** Returns once the state is durable, and lacks only the history that was written in the last moments. */
    public void load(DurableKeyValueStore empty, Catalog catalog) {
        LightEngineState state = LightEngineState.open(
                empty,
                settings(),
                plugin.stateLayout(),
                catalog,
                context.clock().instant(),
                context.progress());
        UnreadHistory unread = UnreadHistory.ofStandbyState(folder, state.files(), state.hbaseOutput());
        try (StreamListener listener = state.attachListener(plugin, StandbyStateLoader::refuseWrites);
                HistoryToStateLoader lines = new HistoryToStateLoader(context, state, unread)) {
            SeedLoader.loadIfEmpty(state, folder, unread, context, cancelled);
            unread.readInRounds(context.metrics(), () -> readUnread(state, unread, lines));
        }
    }

    /** Returns once the lines that it has read are durable. */
    private void readUnread(LightEngineState state, UnreadHistory unread, HistoryToStateLoader lines) {
        while (!unread.isEmpty()) {
            if (cancelled.await(Duration.ZERO)) {
                throw new CancellationException();
            }
            state.setClock(context.clock().instant());
            lines.readSome(key -> {
                // The republish covers every key of Redis, but no HBase row.
                if (key instanceof DirtyKey.OfRow) {
                    state.dirtyKeys().add(key);
                }
            });
            if (state.isFull()) {
                state.commit(List.of(), 0);
            }
        }
        state.commit(List.of(), 0);
        state.awaitDurable();
    }

    private StateContentSettings settings() {
        StateContentSettings live = context.options().stateSettings();
        return new StateContentSettings(
                live.newItems(), live.tiling(), live.retention(), live.withRows(), live.memoryBytes() / MEMORY_DIVISOR);
    }

    private static long refuseWrites(List<? extends RedisWrite> writes) {
        throw new IllegalStateException("A listener must not publish before the stream has caught up");
    }
}
