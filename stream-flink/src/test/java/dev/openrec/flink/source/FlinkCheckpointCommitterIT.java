package dev.openrec.flink.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.flink.job.CoordinatorHost;
import dev.openrec.flink.job.FlinkJobSpec;
import dev.openrec.flink.job.SubtaskCommittable;
import dev.openrec.flink.job.TestJobSpecs;
import dev.openrec.flink.source.FlinkCheckpointCommitter.Outcome;
import dev.openrec.flink.source.SourceReaderRegistry.CheckpointStarted;
import dev.openrec.history.log.HistoryLossPolicy;
import dev.openrec.serving.redis.GuardedStreamRedisStore;
import dev.openrec.serving.redis.RedisCommitMarker;
import dev.openrec.stream.folder.HistoryWriteBuffer;
import dev.openrec.stream.folder.PendingHistoryFiles;
import dev.openrec.stream.folder.StreamOffsetCheckpoint;
import dev.openrec.stream.kafka.KafkaPartition;
import dev.openrec.stream.kafka.PartitionOffset;
import dev.openrec.stream.recovery.CheckpointCommitter;
import dev.openrec.stream.recovery.StartupSnapshotOverwriteCheck;
import dev.openrec.stream.runtime.StartKind;
import dev.openrec.testkit.RedisServer;
import java.io.File;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Commits the checkpoints of a job with parallelism 2, on a real data folder and Redis. */
class FlinkCheckpointCommitterIT {
    private static final List<PartitionOffset> READ =
            List.of(new PartitionOffset(new KafkaPartition("event", 0), "id", 7));

    private final List<PartitionOffset> toldToGroup = new ArrayList<>();
    private FlinkJobSpec spec;
    private CoordinatorHost host;
    private GuardedStreamRedisStore serving;
    private SourceReaderRegistry readers;
    private FlinkCheckpointCommitter committer;

    @BeforeEach
    void begin(@TempDir File folder) throws Exception {
        spec = TestJobSpecs.of(folder, RedisServer.empty().url(), TilingPolicy.DEFAULT);
        host = CoordinatorHost.of(spec);
        host.folder().holdLease();
        serving = spec.request().connectRedis(StartKind.RESTART);
        serving.claim(List.of(), HistoryLossPolicy.FAIL);
        readers = new SourceReaderRegistry(2, EnumeratorState.initial(spec), Runnable::run, (command, reader) -> {});
        committer = new FlinkCheckpointCommitter(
                new CheckpointCommitter(
                        host.context(),
                        host.folder(),
                        toldToGroup::addAll,
                        readers.files(),
                        StreamOffsetCheckpoint.NONE),
                host.folder(),
                spec.staging(),
                readers,
                serving,
                RedisCommitMarker.ofIncomplete(1, "").withEpochGuard(new RedisCommitMarker.EpochGuard(1, "")));
        committer.begin();
    }

    @AfterEach
    void end() {
        serving.close();
        host.release();
    }

    @Test
    void aJobThatFailsBeforeItsFirstCheckpointMayStartAgainOverItsOwnSnapshots() {
        serving.write(
                List.of(new RedisWrite.OfSnapshot(
                        new EntityRef(EntityKind.USER, "u"),
                        "{\"catalogSha256\":\"\"}".getBytes(UTF_8),
                        new byte[0],
                        false)),
                RedisCommitMarker.ofIncomplete(2, ""));

        assertThatCode(() -> StartupSnapshotOverwriteCheck.check(
                        spec.request().options(), serving, host.folder(), List.of()))
                .doesNotThrowAnyException();
    }

    @Test
    void filesOfAnAbortedCheckpointGoInWithTheNextAndTheWatermarkWaitsForTheFirstEpoch() throws IOException {
        stage(1, 0, "aborted");
        stage(2, 0, "first");
        stage(2, 1, "second");
        stage(3, 0, "later");

        complete(2, List.of());

        assertThat(host.folder()
                        .listHistory(HistoryLossPolicy.FAIL, file -> true)
                        .files())
                .hasSize(3);
        assertThat(host.folder().checkpoint().orElseThrow().offsets()).isEqualTo(READ);
        assertThat(toldToGroup).isEqualTo(READ);
        assertThat(host.folder().durableWatermark()).contains(Instant.ofEpochMilli(1));
    }

    @Test
    void noOffsetMovesWhileATaskStagesWhereTheJobManagerCannotSee() throws IOException {
        stage(1, 0, "seen");

        assertThatThrownBy(() -> complete(1, List.of()))
                .hasMessageContaining("cannot see what the task managers have staged");

        assertThat(host.folder().checkpoint().orElseThrow().offsets()).isEmpty();
        assertThat(toldToGroup).isEmpty();
    }

    @Test
    void noOffsetMovesBeforeEveryReaderHasBegunSinceACommittableMayBeMissingUntilThen() {
        complete(1, null);

        assertThat(host.folder().checkpoint().orElseThrow().offsets()).isEmpty();
        assertThat(toldToGroup).isEmpty();
    }

    @Test
    void aHaltedJobEndsOnlyWithACheckpointThatKnowsTheLastFiles() throws Exception {
        readers.sendToAll(new CoordinatorToReaderCommand.Halt());
        stage(1, 0, "last");
        EnumeratorState first = readers.snapshotState(1, "run");
        EnumeratorState beforeTheCommit = readers.snapshotState(2, "run");

        assertThat(complete(new CheckpointStarted(1, first, true), null)).isEqualTo(Outcome.ALL_COMMITTED);
        assertThat(complete(new CheckpointStarted(2, beforeTheCommit, true), null))
                .isEqualTo(Outcome.ALL_COMMITTED);
        assertThat(complete(new CheckpointStarted(3, readers.snapshotState(3, "run"), true), null))
                .isEqualTo(Outcome.ALL_IN_STATE);
    }

    @Test
    void aHaltedJobDoesNotWaitForFilesThatACompactionHasReplaced() throws Exception {
        stage(1, 0, "merged later");
        complete(1, null);
        host.folder().listHistory(HistoryLossPolicy.FAIL, file -> true).files().forEach(readers.files()::remove);

        assertThat(complete(new CheckpointStarted(2, readers.snapshotState(2, "run"), true), null))
                .isEqualTo(Outcome.ALL_IN_STATE);
    }

    private void stage(long checkpoint, int task, String line) throws IOException {
        HistoryWriteBuffer buffer = new HistoryWriteBuffer();
        buffer.add(new HistoryWriteBuffer.DayPartition(EntityType.EVENT, LocalDate.EPOCH), line.getBytes(UTF_8));
        SubtaskCommittable.of(
                        checkpoint,
                        5,
                        task,
                        2,
                        PendingHistoryFiles.stage(
                                buffer, spec.staging(), spec.request().data()))
                .writeTo(spec.staging());
    }

    private void complete(long checkpoint, List<PartitionOffset> ofSecondReader) {
        complete(new CheckpointStarted(checkpoint, EnumeratorState.initial(spec), false), ofSecondReader);
    }

    private Outcome complete(CheckpointStarted start, List<PartitionOffset> ofSecondReader) {
        long checkpoint = start.checkpoint();
        committer.handle(start);
        committer.handle(new SourceReaderRegistry.FromReader(
                0, new ReaderToCoordinatorEvent.AtBarrier(checkpoint, READ, READ, 0, false, 0)));
        committer.handle(new SourceReaderRegistry.FromReader(
                1, new ReaderToCoordinatorEvent.AtBarrier(checkpoint, List.of(), ofSecondReader, 0, false, 0)));
        committer.handle(new SourceReaderRegistry.CheckpointCompleted(checkpoint));
        return committer.commitCompletedCheckpoint();
    }
}
