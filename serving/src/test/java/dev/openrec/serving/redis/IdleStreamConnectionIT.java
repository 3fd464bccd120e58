package dev.openrec.serving.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.client.connection.RedisAddress;
import dev.openrec.core.OutageException;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.log.HistoryLossPolicy;
import dev.openrec.serving.redis.RedisOwnerRecord.OtherOwnerPolicy;
import dev.openrec.testkit.Await;
import dev.openrec.testkit.RedisServer;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Redis drops a client that is idle for longer than its {@code timeout}, as a stream is while it loads a state. */
class IdleStreamConnectionIT {
    @Test
    void aDroppedStreamWritesAgainAndStillNoticesAFlushDuringTheLoad(@TempDir Path folder) throws Exception {
        DataFolder data = new DataFolder(FileLocation.of(folder.toFile()));
        try (RedisServer server = new RedisServer("timeout 1");
                GuardedStreamRedisStore store = new GuardedStreamRedisStore(
                        new RedisOwnerRecord(RedisAddress.parse(server.url()), data, data.history()),
                        OtherOwnerPolicy.FAIL)) {
            store.claim(List.of(), HistoryLossPolicy.FAIL);
            store.readCommitMarker();
            store.write(List.of(), markerAt(1));

            awaitDropped(server);
            store.reconnectIfIdle();
            assertThat(store.write(List.of(), markerAt(2))).isTrue();

            awaitDropped(server);
            server.client().flushAll();
            store.reconnectIfIdle();
            assertThatThrownBy(() -> store.write(List.of(), markerAt(3))).isInstanceOf(OutageException.class);
        }
    }

    /** Returns once the test's own client is the only one left. */
    private static void awaitDropped(RedisServer server) throws Exception {
        Await.until(() -> server.client().clientList().lines().count() == 1);
    }

    private static RedisCommitMarker markerAt(long revision) {
        return RedisCommitMarker.ofComplete(revision, "settings");
    }
}
