package dev.openrec.serving.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.client.connection.RedisAddress;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.log.HistoryLossPolicy;
import dev.openrec.serving.redis.RedisOwnerRecord.OtherOwnerPolicy;
import dev.openrec.testkit.Await;
import dev.openrec.testkit.RedisServer;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Redis evicts the commit marker of a stream with several subtasks. The store plays the stream's coordinator. */
class EvictedCommitMarkerIT {
    private static final String SETTINGS = "settings";

    private RedisServer server;
    private RedisAddress address;
    private GuardedStreamRedisStore store;

    @BeforeEach
    void startOnARedisThatEvicts(@TempDir Path folder) throws Exception {
        server = new RedisServer("maxmemory 4mb", "maxmemory-policy allkeys-lru");
        for (int n = 0; n < 1000; n++) {
            server.client().set("filler" + n, "x".repeat(10_000));
        }

        address = RedisAddress.parse(server.url());
        DataFolder data = new DataFolder(FileLocation.of(folder.toFile()));
        store = new GuardedStreamRedisStore(new RedisOwnerRecord(address, data, data.history()), OtherOwnerPolicy.FAIL);
        // Redis stays too full to count as having room, but evicts nothing more during the test.
        server.keys("filler*").stream().limit(50).forEach(server.client()::del);
        store.claim(List.of(), HistoryLossPolicy.FAIL);
        store.readCommitMarker();
        writeCommitMarker(1);
        assertThat(store.isEvicting()).isTrue();
    }

    @AfterEach
    void stop() throws Exception {
        store.close();
        server.close();
    }

    @Test
    void aWriterGoesOnWithoutPuttingAnOldCommitMarkerBack() {
        try (SubtaskRedisWriter writer = subtask()) {
            writer.readCommitMarker();
            writeCommitMarker(2);
            server.client().del(RedisCommitMarker.KEY);

            assertThat(writer.write(List.of(), 3, 1, 0)).isTrue();

            store.checkIntact();
            assertThat(writer.readCommitMarker().revision()).isEqualTo(2);
        }
    }

    @Test
    void aNewWriterWaitsForTheCommitMarkerToBePutBack() throws Exception {
        server.client().del(RedisCommitMarker.KEY);
        try (SubtaskRedisWriter writer = subtask()) {
            server.client().configResetStat();
            CompletableFuture<RedisCommitMarker> marker = CompletableFuture.supplyAsync(writer::readCommitMarker);
            Await.until(() -> server.client().info("commandstats").contains("cmdstat_mget"));

            store.checkIntact();

            assertThat(marker.get().revision()).isEqualTo(1);
        }
    }

    private SubtaskRedisWriter subtask() {
        return new SubtaskRedisWriter(address, "group", 0, 1, SETTINGS);
    }

    private void writeCommitMarker(long revision) {
        store.write(
                List.of(),
                RedisCommitMarker.ofComplete(revision, SETTINGS)
                        .withEpochGuard(new RedisCommitMarker.EpochGuard(1, "")));
    }
}
