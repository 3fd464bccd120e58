package dev.openrec.stream.folder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.ProgressListener;
import dev.openrec.core.retention.ErasedUsers;
import dev.openrec.core.retention.Exclusions;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.folder.RemovalStore;
import dev.openrec.history.log.HistoryLossPolicy;
import dev.openrec.stream.runtime.RestartRequiredException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LeasedDataFolderTest {
    @Test
    void theOldStateMayServeAfterARemovalUntilAnErasureHasFinishedWithoutIt(@TempDir Path root) throws IOException {
        DataFolder data = new DataFolder(FileLocation.of(root.toFile()));
        RemovalStore removals = new RemovalStore(data);
        Path file = Files.createDirectories(root.resolve("hive/event/dt=2026-01-01"))
                .resolve("a.jsonl");
        Files.writeString(file, "{}\n");
        try (LeasedDataFolder folder = new LeasedDataFolder(data, "stream", none -> {}, ProgressListener.SILENT);
                JobWorkspace job =
                        JobWorkspace.openForBatchJob(data, JobWorkspace.WhenBusy.FAIL, ProgressListener.SILENT)) {
            folder.holdLease();
            folder.listHistory(HistoryLossPolicy.FAIL, known -> false);
            assertThat(folder.newRemovalVersion()).isZero();

            Files.writeString(file, "{}\n{}\n");
            removals.recordExpiry(job, new Exclusions(1, 86_400, ErasedUsers.NONE), Set.of(), Set.of());
            assertThat(folder.allChanges()).hasSize(1);
            assertThat(folder.newRemovalVersion()).isEqualTo(1);

            removals.recordErasure(job, new Exclusions(2, 86_400, ErasedUsers.NONE));
            assertThat(folder.newRemovalVersion()).isEqualTo(2);

            removals.replace(job, removals.current().withErasureFinished());
            assertThatThrownBy(folder::newRemovalVersion).isInstanceOf(RestartRequiredException.class);
        }
    }
}
