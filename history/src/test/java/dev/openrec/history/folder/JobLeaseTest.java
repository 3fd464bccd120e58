package dev.openrec.history.folder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.HadoopSettings;
import dev.openrec.testkit.TestJson;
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

/** Simulates two machines that have mounted one data folder, each with its own cache. */
@Timeout(120)
class JobLeaseTest {

    private Path server;
    private DataFolder first;
    private DataFolder second;

    @BeforeEach
    void mountTwice(@TempDir Path folder) throws IOException {
        server = Files.createDirectories(folder.resolve("server"));
        first = mount(folder.resolve("first"));
        second = mount(folder.resolve("second"));
        HadoopSettings.set("fs.file.impl", CachingMountFileSystem.class.getName());
    }

    @AfterEach
    void unmount() {
        HadoopSettings.OVERRIDES.forEach(HadoopSettings::set);
    }

    @Test
    void aRunningStreamIsNotTakenForEndedBecauseItsFilesTimeIsCached() throws IOException {
        try (JobWorkspace running = stream(first, "a")) {
            assertThatThrownBy(() -> stream(second, "b")).hasMessageContaining("busy: process");

            running.checkLeaseHeld();
        }
    }

    @Test
    void aCachedListingDoesNotLetASecondStreamIn() throws Exception {
        Files.createDirectories(server.resolve("_work/stream.lease"));
        assertThat(JobWorkspace.streamLeaseIn(second)).isEmpty();

        try (JobWorkspace running = stream(first, "a")) {
            var expiry = CompletableFuture.runAsync(
                    CachingMountFileSystem::expireFolders, CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS));

            assertThatThrownBy(() -> stream(second, "b")).hasMessageContaining("busy: process");
            expiry.get();
            running.checkLeaseHeld();
        }
    }

    @Test
    void aHolderFindsOutAtOnceThatItsLeaseWasTaken() throws IOException {
        try (JobWorkspace paused = stream(first, "a")) {
            CachingMountFileSystem.expireFolders();
            assertThat(JobWorkspace.streamLeaseIn(first)).isPresent();
            paused.checkLeaseHeld();

            try (JobWorkspace successor = stream(second, "a")) {
                successor.checkLeaseHeld();
                assertThatThrownBy(paused::checkLeaseHeld).hasMessageContaining("has lost its lease");
            }
        }
    }

    @Test
    void batchJobsExcludeEachOtherWhereLocksDoNotReachTheServer() throws IOException {
        try (JobWorkspace running =
                JobWorkspace.open(first, JobWorkspace.JobKind.BATCH, JobLeaseTest::giveUp, ProgressListener.SILENT)) {
            // Deleting the lock file makes the second machine lock a different file, as on a mount with nolock.
            Files.delete(server.resolve("_work/batch.lock"));

            assertThatThrownBy(() -> JobWorkspace.open(
                            second, JobWorkspace.JobKind.BATCH, JobLeaseTest::giveUp, ProgressListener.SILENT))
                    .hasMessageContaining("busy: process");
            running.checkLeaseHeld();
        }
    }

    @Test
    void aLeaseOfTheFirstReleaseIsHonouredWhileItIsTouchedAndThenOutlasted() throws Exception {
        HadoopSettings.OVERRIDES.forEach(HadoopSettings::set);
        Path old = Files.writeString(
                Files.createDirectories(server.resolve("_work/stream.lease")).resolve("old.json"),
                TestJson.quoted("{'format':1,'process':'process 7 on old','seat':'other'}"));
        ScheduledExecutorService holder = Executors.newSingleThreadScheduledExecutor();
        var unused = holder.scheduleWithFixedDelay(
                () -> old.toFile().setLastModified(System.currentTimeMillis()), 0, 50, TimeUnit.MILLISECONDS);
        try {
            assertThatThrownBy(() -> stream(first, "a")).hasMessage("busy: process 7 on old");
        } finally {
            holder.shutdownNow();
            holder.awaitTermination(1, TimeUnit.MINUTES);
        }

        try (JobWorkspace next = stream(first, "a")) {
            next.checkLeaseHeld();
            assertThat(old).doesNotExist();
        }
    }

    private static void giveUp(String holder) {
        throw new OpenrecException("busy: " + holder);
    }

    private DataFolder mount(Path point) throws IOException {
        return new DataFolder(new FileLocation("file:" + Files.createSymbolicLink(point, server)));
    }

    private static JobWorkspace stream(DataFolder data, String holderId) throws IOException {
        return JobWorkspace.openForStream(data, holderId, JobLeaseTest::giveUp, ProgressListener.SILENT);
    }
}
