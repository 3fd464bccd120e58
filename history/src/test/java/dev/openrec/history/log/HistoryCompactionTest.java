package dev.openrec.history.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.TextLine;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.JobWorkspace.WhenBusy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HistoryCompactionTest {
    private static final Instant NOW = Instant.parse("2026-09-02T12:00:00Z");

    private DataFolder data;
    private Path day;

    @BeforeEach
    void aFinishedDay(@TempDir Path folder) throws IOException {
        data = new DataFolder(FileLocation.of(folder.toFile()));
        day = Files.createDirectories(folder.resolve("hive/event/dt=2026-09-01"));
        Files.writeString(day.resolve("a"), "a1\r\na2");
        Files.writeString(day.resolve("b"), "\uFEFFb1\r");
        Files.writeString(day.resolve("c"), "");
        Files.writeString(day.resolve("d"), "d1\nd1\n");
    }

    @Test
    void everyByteIsKeptAndTheOldFilesGoOnlyADayLater() throws IOException {
        Files.writeString(day.resolve(".e.inprogress"), "unfinished");
        Path today = Files.createDirectory(day.resolveSibling("dt=2026-09-02"));
        Files.writeString(today.resolve("a"), "t1\n");
        Files.writeString(today.resolve("b"), "t2\n");
        HistoryListing before = HistoryListing.list(data.history());

        compactAfter(Duration.ZERO);

        assertThat(merged()).content(UTF_8).isEqualTo("a1\r\na2\nb1\r\nd1\nd1\n");
        assertThat(HistoryListing.list(data.history()).files()).hasSize(3);
        assertThat(compactAfter(Duration.ofHours(11)).waiting()).isEqualTo(4);
        assertThat(linesOf(before.slices()))
                .isEqualTo(linesOf(HistoryListing.list(data.history()).slices()));

        compactAfter(Duration.ofDays(1));

        assertThat(day.toFile().list()).hasSize(3).contains(".e.inprogress");
    }

    @Test
    void whoeverKnewSomeOfTheFilesReadsExactlyTheRest() throws IOException {
        List<HistoryFile> originals =
                new ArrayList<>(HistoryListing.list(data.history()).files());
        List<List<String>> lines = new ArrayList<>(originals.stream()
                .map(file -> linesOf(List.of(HistoryFileSlice.whole(data.history(), file))))
                .toList());
        compactAfter(Duration.ZERO);
        Files.writeString(day.resolve("z"), "z1");
        originals.add(HistoryListing.list(data.history()).files().get(1));
        lines.add(List.of("z1"));
        compactAfter(Duration.ofDays(1));
        compactAfter(Duration.ofDays(2));
        CompactionLineage lineage = CompactionLineage.of(
                data.history(), HistoryListing.list(data.history()).files().get(0));

        assertThat(day.toFile().list()).hasSize(2);
        for (int subset = 0; subset < 1 << originals.size(); subset++) {
            BitSet known = BitSet.valueOf(new long[] {subset});
            Predicate<HistoryFile> isKnown = file -> originals.contains(file) && known.get(originals.indexOf(file));
            for (long bytesPerTask : List.of(1L, 3L, 100L)) {
                assertThat(linesOf(
                                HistoryFileSlice.groupIntoTasks(
                                                lineage.slicesNotIn(isKnown, data.history()), bytesPerTask)
                                        .stream()
                                        .flatMap(List::stream)
                                        .toList()))
                        .as("knowing %s", known)
                        .isEqualTo(IntStream.range(0, lines.size())
                                .filter(i -> !known.get(i))
                                .mapToObj(lines::get)
                                .flatMap(List::stream)
                                .toList());
            }
            assertThat(lineage.isCoveredBy(isKnown)).isEqualTo(known.cardinality() == originals.size());
        }
    }

    @Test
    void aManifestWithoutItsMergedFileHidesNothing() throws IOException {
        compactAfter(Duration.ZERO);
        Files.delete(merged());

        assertThat(HistoryListing.list(data.history()).files()).hasSize(4);
        assertThat(compactAfter(Duration.ofDays(2)).cleanups()).isEmpty();
        assertThat(day.resolve("a")).exists();
    }

    @Test
    void aFileThatHasChangedSinceItWasMergedCountsAndStays() throws IOException {
        compactAfter(Duration.ZERO);
        Files.writeString(day.resolve("d"), "d2\n", StandardOpenOption.APPEND);
        Files.delete(day.resolve("a"));

        compactAfter(Duration.ofDays(1));

        assertThat(day.resolve("d")).exists();
        assertThat(linesOf(HistoryListing.list(data.history()).slices())).contains("a1", "b1", "d2");
    }

    @Test
    void aDamagedMergedFileCostsNoOldOne() throws IOException {
        compactAfter(Duration.ZERO);
        Files.writeString(merged(), "XX", StandardOpenOption.WRITE);

        assertThatThrownBy(() -> compactAfter(Duration.ofDays(1)))
                .isInstanceOfSatisfying(
                        OpenrecException.class,
                        e -> assertThat(e.details())
                                .singleElement()
                                .asString()
                                .contains("no longer holds", "move it out of the data folder"));
        assertThat(day.resolve("a")).exists();

        Files.delete(day.resolve("a"));
        assertThatThrownBy(() -> compactAfter(Duration.ofDays(1)))
                .isInstanceOfSatisfying(
                        OpenrecException.class,
                        e -> assertThat(e.details())
                                .singleElement()
                                .asString()
                                .contains("no longer holds")
                                .doesNotContain("move it"));
    }

    @Test
    void aReaderThatFindsAFileGoneListsAgain() {
        AtomicBoolean first = new AtomicBoolean(true);

        List<String> lines = HistoryListing.list(data.history()).read(history -> {
            if (first.getAndSet(false)) {
                compactAfter(Duration.ZERO);
                compactAfter(Duration.ofDays(1));
            }
            return linesOf(history.slices());
        });

        assertThat(lines).containsExactly("a1", "a2", "b1", "d1", "d1");
    }

    private HistoryCompaction.Plan compactAfter(Duration time) {
        return new HistoryCompaction(data, Clock.fixed(NOW.plus(time), ZoneOffset.UTC))
                .run(WhenBusy.WAIT, ProgressListener.SILENT);
    }

    private Path merged() {
        return day.resolve(day.toFile().list((folder, name) -> name.startsWith("part-compact-"))[0]);
    }

    private static List<String> linesOf(List<HistoryFileSlice> slices) {
        List<String> lines = new ArrayList<>();
        for (HistoryFileSlice slice : slices) {
            try (HistorySliceReader reader = new HistorySliceReader(slice)) {
                for (TextLine line = reader.nextLine(); line != null; line = reader.nextLine()) {
                    lines.add(new String(line.bytes(), UTF_8));
                }
            }
        }
        return lines;
    }
}
