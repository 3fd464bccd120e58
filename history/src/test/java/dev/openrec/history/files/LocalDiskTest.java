package dev.openrec.history.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.ProgressListener;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.folder.StagedJsonLinesFile;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class LocalDiskTest {
    @TempDir
    Path folder;

    @Test
    void aNewDayAndTheWatermarkAreSyncedInTheOrderThatTheyAreWritten() throws IOException {
        FileLocation root = FileLocation.of(folder.toFile()).resolve("data");
        DataFolder data = new DataFolder(root);
        Path events = folder.resolve("events.jfr");
        try (JobWorkspace workspace =
                        JobWorkspace.openWhenFree(data, JobWorkspace.JobKind.IMPORT, ProgressListener.SILENT);
                Recording syncs = new Recording()) {
            StagedJsonLinesFile file =
                    new StagedJsonLinesFile(workspace, data.history().resolve("event/dt=2026-01-01"), "part-");
            file.addLine(new byte[] {'1'});
            file.finish();
            syncs.enable("jdk.FileForce").withoutThreshold();
            syncs.start();

            file.commit();
            data.writeDurableWatermark(workspace, Instant.EPOCH);

            syncs.dump(events);
            assertThat(RecordingFile.readAllEvents(events).stream()
                            .sorted(Comparator.comparing(RecordedEvent::getStartTime))
                            .map(event -> event.getString("path")))
                    .containsSubsequence(Stream.of(
                                    root,
                                    data.history(),
                                    data.history().resolve("event"),
                                    file.target().parent(),
                                    workspace.staging().resolve("stream-mark.json"),
                                    root)
                            .map(FileLocation::toString)
                            .toList());
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aFailedWriteOrReadIsAnIoException() {
        assertThatThrownBy(() -> {
                    try (OutputStream out = FileLocation.parse("/dev/full").create()) {
                        out.write(new byte[1 << 20]);
                    }
                })
                .isInstanceOf(IOException.class);
        assertThatThrownBy(() -> FileLocation.parse("/proc/self/mem").readAll()).isInstanceOf(IOException.class);
    }
}
