package dev.openrec.stream.recovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.CatalogStamp;
import dev.openrec.core.feature.EventProjection;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.serving.RedisRevisionFence;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.serving.redis.RedisCommitMarker;
import dev.openrec.serving.redis.RedisCommitMarker.EpochGuard;
import dev.openrec.stream.fake.FakeDataFolder;
import dev.openrec.stream.fake.FakeHBaseRows;
import dev.openrec.stream.fake.FaultInjector;
import dev.openrec.stream.folder.HistoryWriteBuffer;
import dev.openrec.stream.folder.KnownHistoryFiles.FolderVersion;
import dev.openrec.stream.folder.PendingHistoryFiles;
import dev.openrec.stream.folder.StreamOffsetCheckpoint;
import dev.openrec.stream.folder.StreamedHistorySummary;
import dev.openrec.stream.runtime.RestartRequiredException;
import dev.openrec.stream.runtime.StartKind;
import dev.openrec.stream.runtime.StreamOptions;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Starts as the Flink engine does, which refuses to discard its state. The simulation covers an engine that can. */
class StartupChecksTest {
    private final RecoveryFixture stores = new RecoveryFixture(true, null);
    private final String settings = stores.context.options().servingSettings(stores.folder.catalog());

    @Test
    void aNewStateRepublishesEverythingWithoutSayingSo() {
        RecoveryPlan plan = restart(0);

        assertThat(plan.marker().complete()).isFalse();
        assertThat(stores.log.messages).isEmpty();
    }

    @Test
    void aStateThatRedisHasKeptUpWithRepublishesNothing() {
        writeMarker(RedisCommitMarker.ofComplete(7, settings));

        assertThat(restart(7).marker()).isEqualTo(RedisCommitMarker.ofComplete(7, settings));
    }

    @Test
    void aMarkerOlderThanTheStateMeansThatRedisWasRestored() {
        writeMarker(RedisCommitMarker.ofComplete(6, settings));

        assertThat(restart(7).marker()).isEqualTo(RedisCommitMarker.ofIncomplete(7, settings));
        assertThat(stores.log.messages).singleElement().asString().contains("restored from an old dump");
    }

    @Test
    void revisionsContinuePastTheInputEpochOfAnEarlierFlinkJob() {
        writeMarker(RedisCommitMarker.ofComplete(7, settings).withEpochGuard(new EpochGuard(9, "")));

        assertThat(restart(7).marker().revision()).isEqualTo(9);
    }

    @Test
    void revisionsContinuePastThoseThatBatchJobsMayUse() {
        stores.folder.advanceWatermark(Instant.ofEpochMilli(1000));

        assertThat(restart(7).marker().revision()).isEqualTo(1000 + RedisRevisionFence.REVISIONS_FOR_REBUILDS);
    }

    @Test
    void aStateAheadOfARestoredFolderIsDiscardedBeforeAnyTableIsCreated() {
        recordCheckpoint(0);
        stores.known.setFolderVersion(new FolderVersion(0, 5));
        FakeHBaseRows hbase = new FakeHBaseRows(FaultInjector.NONE);

        assertThatThrownBy(() -> run(checks(hbase, StartKind.RESTART), 7))
                .hasMessageContaining("is ahead of the data folder");
        assertThat(hbase.createMissingTables()).isTrue();
    }

    @Test
    void aGapInKafkaIsReportedRatherThanTheStateBeingDiscarded() {
        recordCheckpoint(1);
        deleteFirstTwoRecords();
        stores.known.setFolderVersion(new FolderVersion(0, 5));

        assertThatThrownBy(() -> restart(7)).hasMessageContaining("Kafka no longer has records");
    }

    @Test
    void aLossIsAcceptedAtTheFirstStartOnly() {
        recordCheckpoint(1);
        deleteFirstTwoRecords();
        writeMarker(RedisCommitMarker.ofComplete(7, settings));

        assertThatThrownBy(() -> restart(7)).hasMessageContaining(OptionNameInMessage.ACCEPT_LOSS.toString());
        assertThat(run(checks(null, StartKind.FIRST), 7).marker().complete()).isFalse();
    }

    @Test
    void aNewStateReadsKafkaFromTheOffsetsThatTheDataFolderRecords() {
        streamThreeRecords();

        assertThat(recordsReadBy(restart(0))).isZero();
    }

    @Test
    void aNewStateReadsAllOfKafkaUntilAStreamHasMadeUpForLostHistory() {
        FakeDataFolder.Backup withoutFiles = stores.folder.backUp();
        streamThreeRecords();
        StreamOffsetCheckpoint newer = stores.folder.checkpoint().orElseThrow();
        stores.folder.restore(withoutFiles);
        stores.folder.writeCheckpoint(newer);
        assertThat(recordsReadBy(restart(0))).isEqualTo(3);

        // The stream writes as many bytes as were lost, and is killed before its checkpoint.
        stores.folder.commitFiles(stageOneLine());
        assertThat(recordsReadBy(restart(0))).isEqualTo(3);

        commitCaughtUp(restart(0));
        assertThat(recordsReadBy(restart(0))).isZero();
    }

    @Test
    void aNewStateReadsAllOfKafkaIfTheCheckpointIsOfAnotherEpochOrRelease() {
        streamThreeRecords();
        StreamOffsetCheckpoint checkpoint = stores.folder.checkpoint().orElseThrow();

        stores.folder.writeCheckpoint(checkpoint.withStreamedHistory(new StreamedHistorySummary(1, 0, 0, true)));
        assertThat(recordsReadBy(restart(0))).isEqualTo(3);

        stores.folder.writeCheckpoint(checkpoint.withStreamedHistory(null));
        assertThat(recordsReadBy(restart(0))).isEqualTo(3);
    }

    @Test
    void aLostImportStopsTheStart() {
        recordCheckpoint(0);
        stores.known.add(new HistoryFile("event/dt=2024-01-01/part-import-1", 10, 0));

        assertThatThrownBy(() -> restart(7)).hasMessageContaining("lacks 1 of the history files");
    }

    @Test
    void theMonitorAsksForARestartOnceTheCatalogHasChanged() {
        DataFolderAndRedisMonitor monitor = restart(0).monitor();
        stores.folder.use(new Catalog(
                new CatalogStamp(19, "other"), stores.folder.catalog().features(), EventProjection.NONE));

        assertThat(monitor.checkStoresIfDue()).isFalse();
        stores.clock.advance(StreamOptions.STORE_CHECK_INTERVAL);
        assertThatThrownBy(monitor::checkStoresIfDue).isInstanceOf(RestartRequiredException.class);
    }

    @Test
    void aReturnToTheServedCatalogRepublishesOnceSinceABatchJobMayHaveUsedTheOther() {
        Catalog served = stores.folder.catalog();
        writeMarker(RedisCommitMarker.ofComplete(7, settings));
        restart(7).monitor().catalog().record();

        stores.folder.use(new Catalog(new CatalogStamp(19, "other"), served.features(), EventProjection.NONE));
        stores.folder.use(served);

        RecoveryPlan plan = restart(7);
        assertThat(plan.marker().complete()).isFalse();
        assertThat(restart(7).marker().complete())
                .as("after a crash before the first commit marker")
                .isFalse();
        plan.monitor().catalog().record();
        assertThat(restart(7).marker().complete()).isTrue();
    }

    @Test
    void theMonitorTellsWhetherAScanHasFoundAnImport() {
        RecoveryPlan plan = restart(0);
        stores.clock.advance(StreamOptions.HISTORY_SCAN_INTERVAL);
        assertThat(plan.monitor().scanHistoryIfDue()).isFalse();

        HistoryFile imported = stores.folder.addFile(EntityType.EVENT, "1", List.of(new byte[1]));
        stores.clock.advance(StreamOptions.HISTORY_SCAN_INTERVAL);

        assertThat(plan.monitor().scanHistoryIfDue()).isTrue();
        assertThat(plan.unread().next().orElseThrow().file()).isEqualTo(imported);
    }

    private void streamThreeRecords() {
        IntStream.range(0, 3).forEach(i -> stores.kafka.send(EntityType.EVENT, 0, i, new byte[0]));
        commitCaughtUp(restart(0));
    }

    /** Commits as a stream that then loses its state. */
    private void commitCaughtUp(RecoveryPlan plan) {
        recordsReadBy(plan);
        new CheckpointCommitter(
                        stores.context,
                        stores.folder,
                        offsets -> {},
                        new RecoveryFixture(true, null).known,
                        plan.checkpoint())
                .commit(
                        new CheckpointCommitter.PendingCheckpoint(
                                stageOneLine(),
                                plan.consumer().historyOffsets(),
                                List.of(),
                                0,
                                stores.clock.instant(),
                                0),
                        () -> {});
    }

    private PendingHistoryFiles stageOneLine() {
        HistoryWriteBuffer buffer = new HistoryWriteBuffer();
        buffer.add(new HistoryWriteBuffer.DayPartition(EntityType.EVENT, LocalDate.EPOCH), new byte[10]);
        return stores.folder.stage(buffer);
    }

    private int recordsReadBy(RecoveryPlan plan) {
        int records = 0;
        while (!plan.consumer().isCaughtUp()) {
            records +=
                    plan.consumer().poll(Duration.ZERO, stores.clock.instant()).size();
        }
        return records;
    }

    private RecoveryPlan restart(long stateRevision) {
        return run(checks(null, StartKind.RESTART), stateRevision);
    }

    private StartupChecks checks(FakeHBaseRows hbase, StartKind start) {
        return new StartupChecks(
                stores.context, stores.folder, stores.kafka.connect(), stores.redis.connect(), hbase, start);
    }

    private RecoveryPlan run(StartupChecks checks, long stateRevision) {
        RestoredStateSummary state =
                new RestoredStateSummary("here", stores.folder.catalog(), stores.known, List.of(), stateRevision);
        return checks.run(
                state,
                reason -> {
                    throw new IllegalStateException(reason);
                },
                ProgressListener.SILENT);
    }

    private void writeMarker(RedisCommitMarker marker) {
        stores.redis.connect().write(List.of(), marker);
    }

    private void recordCheckpoint(long offset) {
        stores.folder.writeCheckpoint(StreamOffsetCheckpoint.NONE.next(
                stores.clock.instant(), true, 0, RecoveryFixture.eventsUpTo(offset), 0, Map.of(), List.of(), 0));
    }

    private void deleteFirstTwoRecords() {
        IntStream.range(0, 3).forEach(i -> stores.kafka.send(EntityType.EVENT, 0, i, new byte[0]));
        stores.kafka.deleteBefore(RecoveryFixture.EVENTS, 2);
    }
}
