package dev.openrec.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedCheckpointFolderTest {
    @TempDir
    Path state;

    @Test
    void aSavepointReplacesEveryCheckpointAndGivesWayToTheNextOne() throws IOException {
        EmbeddedCheckpointFolder checkpoints = new EmbeddedCheckpointFolder(state.resolve("checkpoints"));
        checkpoint("checkpoints/first/chk-70", "old catalog");

        checkpoints.replaceAllWith(checkpoint("standby/savepoint-a", "new catalog"));
        checkpoints.deleteOlderAttempts();
        assertThat(checkpoints.latest().orElseThrow().resolve("_metadata")).hasContent("new catalog");

        Path next = checkpoint("checkpoints/second/chk-1", "new catalog, later");
        checkpoints.deleteOlderAttempts();
        assertThat(checkpoints.latest()).contains(next);
        assertThat(checkpoints.folder().toFile().list()).containsExactly("second");
    }

    @Test
    void aSavepointCanReplaceAStateThatWasDiscarded() throws IOException {
        EmbeddedCheckpointFolder checkpoints = new EmbeddedCheckpointFolder(state.resolve("checkpoints"));
        checkpoints.deleteAll();

        checkpoints.replaceAllWith(checkpoint("standby/savepoint-a", "new catalog"));

        assertThat(checkpoints.latest().orElseThrow().resolve("_metadata")).hasContent("new catalog");
    }

    private Path checkpoint(String path, String metadata) throws IOException {
        Path folder = Files.createDirectories(state.resolve(path));
        Files.writeString(folder.resolve("_metadata"), metadata);
        return folder;
    }
}
