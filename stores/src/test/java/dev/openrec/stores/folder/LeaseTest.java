package dev.openrec.stores.folder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.Progress;
import dev.openrec.stores.files.Location;
import dev.openrec.testkit.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Two machines that have mounted one data folder, each with its own cache. */
@Timeout(120)
class LeaseTest {

    private Path server;
    private DataFolder first;
    private DataFolder second;

    @BeforeEach
    void mountTwice(@TempDir Path folder) throws IOException {
        server = Files.createDirectories(folder.resolve("server"));
        first = mount(folder.resolve("first"));
        second = mount(folder.resolve("second"));
        Location.configureHadoop("fs.file.impl", CachingMount.class.getName());
    }

    @AfterEach
    void unmount() {
        Location.HADOOP_SETTINGS.forEach(Location::configureHadoop);
    }

    @Test
    void aRunningStreamIsNotTakenForEndedBecauseItsFilesTimeIsCached() throws IOException {
        try (Workspace running = stream(first, "a")) {
            assertThatThrownBy(() -> stream(second, "b")).hasMessageContaining("busy: process");

            running.check();
        }
    }

    @Test
    void aCachedListingDoesNotLetASecondStreamIn() throws Exception {
        Files.createDirectories(server.resolve("_work/stream.lease"));
        assertThat(Workspace.streamIn(second)).isEmpty();

        try (Workspace running = stream(first, "a")) {
            var expiry = CompletableFuture.runAsync(
                    CachingMount::expireFolders, CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS));

            assertThatThrownBy(() -> stream(second, "b")).hasMessageContaining("busy: process");
            expiry.get();
            running.check();
        }
    }

    @Test
    void aHolderFindsOutAtOnceThatItsLeaseWasTaken() throws IOException {
        try (Workspace paused = stream(first, "a")) {
            CachingMount.expireFolders();
            assertThat(Workspace.streamIn(first)).isPresent();
            paused.check();

            try (Workspace successor = stream(second, "a")) {
                successor.check();
                assertThatThrownBy(paused::check).hasMessageContaining("has lost its lease");
            }
        }
    }

    @Test
    void batchJobsTakeTurnsWhereLocksDoNotReachTheServer() throws IOException {
        try (Workspace running = Workspace.open(first, Workspace.Job.BATCH, LeaseTest::giveUp, Progress.SILENT)) {
            // The second machine then locks a file of its own, as under nolock.
            Files.delete(server.resolve("_work/batch.lock"));

            assertThatThrownBy(() -> Workspace.open(second, Workspace.Job.BATCH, LeaseTest::giveUp, Progress.SILENT))
                    .hasMessageContaining("busy: process");
            running.check();
        }
    }

    @Test
    void aLeaseOfTheFirstReleaseIsHonouredWhileItIsTouchedAndThenOutlasted() throws Exception {
        Location.HADOOP_SETTINGS.forEach(Location::configureHadoop);
        Path old = Files.writeString(
                Files.createDirectories(server.resolve("_work/stream.lease")).resolve("old.json"),
                Json.quoted("{'format':1,'process':'process 7 on old','seat':'other'}"));
        ScheduledExecutorService holder = Executors.newSingleThreadScheduledExecutor();
        var unused = holder.scheduleWithFixedDelay(
                () -> old.toFile().setLastModified(System.currentTimeMillis()), 0, 50, TimeUnit.MILLISECONDS);
        try {
            assertThatThrownBy(() -> stream(first, "a")).hasMessage("busy: process 7 on old");
        } finally {
            holder.shutdownNow();
            holder.awaitTermination(1, TimeUnit.MINUTES);
        }

        try (Workspace next = stream(first, "a")) {
            next.check();
            assertThat(old).doesNotExist();
        }
    }

    private static void giveUp(String holder) {
        throw new OpenrecException("busy: " + holder);
    }

    private DataFolder mount(Path point) throws IOException {
        return new DataFolder(new Location("file:" + Files.createSymbolicLink(point, server)));
    }

    private static Workspace stream(DataFolder data, String seat) throws IOException {
        return Workspace.openForStream(data, seat, LeaseTest::giveUp, Progress.SILENT);
    }
}
