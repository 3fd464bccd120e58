package dev.openrec.ingest.search;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.ProgressListener;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.testkit.TestMessages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HistoryInspectionTest {
    @TempDir
    Path folder;

    @Test
    void aRepeatCountsInItsLaterPartitionAndDoesNotMakeAUserBusier() throws IOException {
        write("2020-01-01", click("e1", "ann"), click("e2", "bob"), "junk");
        write("2020-01-04", click("e1", "ann"), click("e3", "bob"));

        HistoryInspection found =
                HistoryInspection.of(HistoryListing.list(FileLocation.of(folder.toFile())), ProgressListener.SILENT);

        assertThat(found.partitions())
                .extracting(HistoryInspection.Partition::repeats)
                .containsExactly(0L, 1L);
        assertThat(found.partitions())
                .extracting(HistoryInspection.Partition::junk)
                .containsExactly(1L, 0L);
        assertThat(found.gaps())
                .containsExactly(new HistoryInspection.Gap(LocalDate.of(2020, 1, 2), LocalDate.of(2020, 1, 3)));
        assertThat(found.hottest().get(EntityKind.USER))
                .containsExactly(
                        new HistoryInspection.BusyEntity("bob", 2), new HistoryInspection.BusyEntity("ann", 1));
    }

    private void write(String day, String... lines) throws IOException {
        Files.write(Files.createDirectories(folder.resolve("event/dt=" + day)).resolve("part"), List.of(lines));
    }

    private static String click(String id, String user) {
        return TestMessages.event(id, user, "i", "click", 1_577_836_800);
    }
}
