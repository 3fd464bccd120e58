package dev.openrec.history.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.retention.Exclusions;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.TextLine;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HistoryListingTest {
    @TempDir
    Path folder;

    @Test
    void unfinishedFilesOfFlinkAndSparkAreSkipped() throws IOException {
        for (String name : List.of(
                "event/dt=2026-01-01/part-0b1c-0",
                "event/dt=2026-01-01/.part-0b1c-1.inprogress.77",
                "event/dt=2026-01-01/copy._COPYING_",
                "event/_temporary/0/dt=2026-01-01/part-00000.c000.txt",
                "event/_SUCCESS",
                "item/dt=2026-01-02/part 12:00 [%41]#?.txt",
                "other/dt=2026-01-02/part-0")) {
            write(name, "line\n");
        }

        assertThat(list().files())
                .extracting(HistoryFile::path)
                .containsExactly("event/dt=2026-01-01/part-0b1c-0", "item/dt=2026-01-02/part 12:00 [%41]#?.txt");
        assertThat(readAll(list(), 100)).containsExactly("line", "line");
    }

    @Test
    void everyLineIsReadOnceWhereverFilesAreCut() throws IOException {
        List<String> lines = List.of("a", "bb", "c".repeat(20), "d", "ee", "f");
        write("event/dt=1/lf", String.join("\n", lines) + "\n\n");
        write("event/dt=2/crlf", "\uFEFF" + String.join("\r\n", lines));
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(folder.resolve("event/dt=2/z.gz")))) {
            out.write(String.join("\n", lines).getBytes(UTF_8));
        }

        for (int bytesPerTask = 1; bytesPerTask < 50; bytesPerTask++) {
            assertThat(readAll(list(), bytesPerTask))
                    .as("%d bytes a task", bytesPerTask)
                    .isEqualTo(
                            Stream.of(lines, lines, lines).flatMap(List::stream).toList());
        }
    }

    @Test
    void missingOrEmptyHistoryIsAnError() throws IOException {
        assertThatThrownBy(() -> HistoryListing.list(FileLocation.parse(folder + "/nowhere")))
                .hasMessageContaining("no history at");
        write("event/dt=1/part-0", "");
        write("hive/event/dt=1/part-0", "line");

        assertThatThrownBy(this::list).hasMessageContaining("is empty").hasMessageEndingWith("/hive?");
    }

    @Test
    void aFileThatCannotBeReadWholeIsAnErrorThatNamesIt() throws IOException {
        write("event/dt=1/shrinks", "one\ntwo\n");
        HistoryListing listed = list();
        write("event/dt=1/shrinks", "one\n");
        Files.createSymbolicLink(folder.resolve("event/dt=1/broken-link"), folder.resolve("gone"));

        assertThatThrownBy(() -> readAll(listed, 100)).hasMessageContaining("dt=1/shrinks: it is shorter");
        assertThatThrownBy(() -> readAll(list(), 100))
                .hasMessageContaining("Cannot read")
                .hasMessageContaining("broken-link");
    }

    @Test
    void theLinesOfAFileOutsideHistoryCanBeRead() throws IOException {
        write("events.jsonl", "one\n");
        FileLocation file = FileLocation.of(folder.resolve("events.jsonl").toFile());

        assertThat(readAll(new HistoryListing(file.parent(), List.of(HistoryFile.at(file)), Exclusions.NONE), 100))
                .containsExactly("one");
    }

    private HistoryListing list() {
        return HistoryListing.list(FileLocation.parse(folder.toString()));
    }

    static List<String> readAll(HistoryListing history, long bytesPerTask) {
        List<String> lines = new ArrayList<>();
        HistoryFileSlice.groupIntoTasks(history.slices(), bytesPerTask).stream()
                .flatMap(List::stream)
                .forEach(slice -> {
                    try (HistorySliceReader reader = new HistorySliceReader(slice)) {
                        for (TextLine line = reader.nextLine(); line != null; line = reader.nextLine()) {
                            lines.add(new String(line.bytes(), UTF_8));
                        }
                    }
                });
        return lines;
    }

    private void write(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        Files.writeString(folder.resolve(name), text);
    }
}
