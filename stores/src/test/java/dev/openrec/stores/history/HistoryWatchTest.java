package dev.openrec.stores.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.stores.files.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HistoryWatchTest {
    @Test
    void aQuietFolderIsPassedOverUntilItGetsAFileAndAGrowingFileIsFollowed(@TempDir Path history) throws IOException {
        HistoryWatch watch = new HistoryWatch(Location.of(history.toFile()));
        Path day = Files.createDirectories(history.resolve("event/dt=1"));
        Path copied = Files.writeString(day.resolve("a"), "1");
        for (int size = 1; size <= 3; size++) {
            assertThat(watch.changes()).extracting(HistoryFile::size).containsExactly((long) size);
            Files.writeString(copied, "1", StandardOpenOption.APPEND);
        }
        watch.changes();
        watch.changes();
        assertThat(watch.changes()).isEmpty();

        Files.writeString(day.resolve("b"), "1");
        Files.setLastModifiedTime(day, FileTime.fromMillis(1));
        Files.writeString(Files.createDirectory(history.resolve("event/dt=2")).resolve("c"), "1");

        assertThat(watch.changes()).extracting(HistoryFile::path).contains("event/dt=1/b", "event/dt=2/c");
    }
}
