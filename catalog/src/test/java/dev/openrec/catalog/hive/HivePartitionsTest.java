package dev.openrec.catalog.hive;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.ProgressListener;
import dev.openrec.core.catalog.DriftFinding;
import dev.openrec.core.time.DayRange;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HivePartitionsTest {
    private static final LocalDate FIRST = LocalDate.of(2026, 3, 1);

    private final FakeHive hive = new FakeHive();

    @TempDir
    Path folder;

    @Test
    void thePlanHasTheDaysWithAFolderAndNoPartition() throws IOException {
        createFolders("dt=2026-03-01", "dt=2026-03-02", "backup", "_temporary");
        hive.partitions.add("dt=2026-03-02");

        HivePartitions.Plan plan = partitions().plan(DayRange.ALL);

        assertThat(plan.missing()).containsExactly(FIRST);
        assertThat(plan.known()).isOne();
        assertThat(plan.strays()).containsExactly("backup");
    }

    @Test
    void oneDayIsPlannedWithoutListingEveryPartition() throws IOException {
        createFolders("dt=2026-03-01", "dt=2026-03-02");

        assertThat(partitions().plan(DayRange.only(FIRST)).missing()).containsExactly(FIRST);
        assertThat(hive.statements)
                .containsExactly("SHOW PARTITIONS `db`.`event_entity` PARTITION (dt = '2026-03-01')");
    }

    @Test
    void manyDaysAreAddedInSeveralStatements() {
        partitions().add(FIRST.datesUntil(FIRST.plusDays(201)).toList(), ProgressListener.SILENT);

        assertThat(hive.statements)
                .hasSize(2)
                .endsWith("ALTER TABLE `db`.`event_entity` ADD IF NOT EXISTS PARTITION (dt = '2026-09-17')");
    }

    @Test
    void consecutiveDaysAreOneFindingInEitherDirection() throws IOException {
        createFolders("dt=2026-03-01", "dt=2026-03-02", "dt=2026-03-03");
        hive.partitions.addAll(List.of("dt=2026-03-03", "dt=2026-03-04", "dt=2026-03-05"));

        assertThat(partitions().drift())
                .extracting(DriftFinding::kind)
                .containsExactly("folder-without-partition", "partition-without-folder");
    }

    @Test
    void aPartitionThatPointsElsewhereIsFound() throws IOException {
        createFolders("dt=2026-03-01");
        hive.partitions.add("dt=2026-03-01");
        hive.partitionDescription = List.of("Location:   \thdfs://old/event/dt=2026-03-01\t");

        assertThat(partitions().drift()).extracting(DriftFinding::kind).containsExactly("wrong-location");
    }

    @Test
    void adviceToDropAManagedPartitionFirstMakesTheTableKeepItsFiles() {
        hive.definition = FakeHive.TEXT_TABLE.replace("EXTERNAL ", "");
        hive.partitions.add("dt=2026-03-01");

        assertThat(partitions().drift().get(1).remedy())
                .containsSubsequence("'EXTERNAL'='TRUE'", "and only then", "DROP PARTITION");
    }

    @Test
    void thePartitionsOfAMissingTableAreNotChecked() throws IOException {
        createFolders("dt=2026-03-01");
        hive.definition = null;

        assertThat(partitions().drift()).extracting(DriftFinding::kind).containsExactly("missing-table");
    }

    private HivePartitions partitions() {
        return new HivePartitions(hive, FakeHive.textTable(folder));
    }

    private void createFolders(String... names) throws IOException {
        for (String name : names) {
            Files.createDirectory(folder.resolve(name));
        }
    }
}
