package dev.openrec.stream.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.OutageException;
import dev.openrec.core.message.EntityType;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.stream.folder.HistoryWriteBuffer;
import dev.openrec.stream.folder.StreamOffsetCheckpoint;
import dev.openrec.stream.kafka.PartitionOffset;
import dev.openrec.stream.recovery.CheckpointCommitter.PendingCheckpoint;
import dev.openrec.stream.runtime.StartKind;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class CheckpointCommitterTest {
    private static final Instant WATERMARK = Instant.ofEpochMilli(5);
    private static final List<PartitionOffset> OFFSETS = RecoveryFixture.eventsUpTo(1);

    private final RecoveryFixture stores = new RecoveryFixture(false, null);

    @Test
    void historyComesBeforeTheStateAndTheConsumerGroupComesLast() {
        List<HistoryFile> written = committer(stores.kafka.connect()::commit)
                .commit(oneLine(OFFSETS, WATERMARK), () -> stores.boundaries.add("state"));

        assertThat(stores.boundaries)
                .containsSubsequence("after history", "after rejected", "state", "before watermark", "before offsets");
        assertThat(written).singleElement().matches(stores.known::contains);
        assertThat(stores.folder.durableWatermark()).contains(WATERMARK);
    }

    @Test
    void beforeTheEngineReadsTheTopicsOnlyTheDataFolderIsWritten() {
        committer(stores.kafka.connect()::commit).commit(oneLine(List.of(), null), () -> {});

        assertThat(stores.folder.checkpoint().orElseThrow().publishing()).isFalse();
        assertThat(stores.boundaries).doesNotContain("before offsets", "before watermark");
    }

    @Test
    void aConsumerGroupThatRefusesIsLoggedOnceAndStopsNothing() {
        CheckpointCommitter committer = committer(offsets -> {
            throw new OutageException("The group is in use");
        });

        committer.commit(oneLine(OFFSETS, null), () -> {});
        committer.commit(oneLine(OFFSETS, WATERMARK), () -> {});

        assertThat(stores.log.messages).containsExactly("The group is in use. Only lag tools are affected.");
        assertThat(stores.folder.durableWatermark()).contains(WATERMARK);
    }

    @Test
    void initializingGivesANewFolderACheckpointAndAWatermarkButIsNoCommit() {
        committer(offsets -> {}).initializeFolder(WATERMARK);

        assertThat(stores.folder.checkpoint().orElseThrow().offsets()).isEmpty();
        assertThat(stores.folder.durableWatermark()).contains(WATERMARK);
        assertThat(stores.context.startKind()).isEqualTo(StartKind.FIRST);
    }

    @Test
    void initializingLeavesAUsedFolderAsItIs() {
        committer(offsets -> {}).commit(oneLine(OFFSETS, WATERMARK), () -> {});
        Optional<StreamOffsetCheckpoint> before = stores.folder.checkpoint();

        committer(offsets -> {}).initializeFolder(WATERMARK.plusSeconds(1));

        assertThat(stores.folder.checkpoint()).isEqualTo(before);
        assertThat(stores.folder.durableWatermark()).contains(WATERMARK);
    }

    private CheckpointCommitter committer(Consumer<List<PartitionOffset>> consumerGroup) {
        StreamOffsetCheckpoint last = stores.folder.checkpoint().orElse(StreamOffsetCheckpoint.NONE);
        return new CheckpointCommitter(stores.context, stores.folder, consumerGroup, stores.known, last);
    }

    private PendingCheckpoint oneLine(List<PartitionOffset> groupOffsets, Instant watermark) {
        HistoryWriteBuffer buffer = new HistoryWriteBuffer();
        buffer.add(new HistoryWriteBuffer.DayPartition(EntityType.EVENT, LocalDate.EPOCH), new byte[1]);
        return new PendingCheckpoint(stores.folder.stage(buffer), OFFSETS, groupOffsets, 0, watermark, 0);
    }
}
