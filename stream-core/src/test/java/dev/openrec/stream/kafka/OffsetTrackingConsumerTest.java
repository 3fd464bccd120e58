package dev.openrec.stream.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.RejectionException;
import dev.openrec.stream.fake.FakeKafkaBroker;
import dev.openrec.stream.fake.FaultInjector;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class OffsetTrackingConsumerTest {
    private static final Instant NOW = Instant.ofEpochSecond(1_790_000_000);
    private static final long MILLIS = NOW.toEpochMilli();
    private static final KafkaPartition USERS = new KafkaPartition("user", 0);

    private final FakeKafkaBroker kafka = new FakeKafkaBroker(FaultInjector.NONE, new Random(1));

    @Test
    void timestampsNeverGoBackOrFarAheadWithinAPartition() {
        send(MILLIS - 5000, MILLIS - 9000, MILLIS + 1_800_000, MILLIS + 10);

        assertThat(readAll(consumerAfter(List.of()), NOW))
                .extracting(read -> read.record().timestampMillis())
                .containsExactly(MILLIS - 5000, MILLIS - 5000, MILLIS, MILLIS + 10);
    }

    @Test
    void aBareRecordThatIsReadAgainIsLeftToHistoryAndDatesNoLaterOne() throws RejectionException {
        send(MILLIS + 1_800_000, MILLIS + 10);
        OffsetTrackingConsumer first = consumerAfter(List.of());
        readAll(first, NOW);
        send(MILLIS + 20);

        // The second list stands for a checkpoint of release 0.1.0, whose offsets have no timestamp.
        for (List<PartitionOffset> history :
                List.of(first.historyOffsets(), List.of(new PartitionOffset(USERS, "id", 2)))) {
            Instant later = NOW.plusSeconds(7200);
            List<OffsetTrackingConsumer.ConsumedRecord> reads = readAll(consumerAfter(history), later);

            assertThat(reads.get(1)
                            .isLeftToHistory(reads.get(1).record().decode(later).get(0)))
                    .isTrue();
            assertThat(reads.get(2)
                            .isLeftToHistory(reads.get(2).record().decode(later).get(0)))
                    .isFalse();
            assertThat(reads.get(2).record().timestampMillis()).isEqualTo(MILLIS + 20);
        }
    }

    @Test
    void aRecordAtARewrittenOffsetIsNewAndLaterThanTheTruncatedOnes() {
        send(MILLIS, MILLIS, MILLIS);
        OffsetTrackingConsumer first = consumerAfter(List.of());
        readAll(first, NOW);
        kafka.truncate(USERS, 2);
        send(MILLIS);

        OffsetTrackingConsumer.ConsumedRecord rewritten =
                readAll(consumerAfter(first.historyOffsets()), NOW).get(1);

        assertThat(rewritten.alreadyInFolder()).isFalse();
        assertThat(rewritten.record().timestampMillis()).isGreaterThan(MILLIS);
    }

    @Test
    void acceptingALossDoesNotAcceptALaterOne() {
        send(1, 2, 3);
        kafka.deleteBefore(USERS, 2);
        OffsetTrackingConsumer consumer = new OffsetTrackingConsumer(
                kafka.connect(),
                List.of(),
                List.of(new PartitionOffset(USERS, "id", 1)),
                KafkaLossPolicy.ACCEPT,
                ProgressListener.SILENT);
        readAll(consumer, NOW);

        send(4, 5);
        kafka.deleteBefore(USERS, 4);

        assertThatThrownBy(consumer::refresh).hasMessageContaining(OptionNameInMessage.ACCEPT_LOSS.toString());
    }

    @Test
    void aRestoredFolderWithoutAnOffsetNeedsThePartitionFromItsStart() {
        send(1, 2, 3);
        kafka.deleteBefore(USERS, 2);

        assertThatThrownBy(() -> consumerAfter(OffsetComparisons.withEveryPartition(
                        List.of(), kafka.connect().ranges())))
                .isInstanceOfSatisfying(
                        OpenrecException.class,
                        e -> assertThat(e.details())
                                .containsExactly("user-0: offsets 0 to 1 were deleted before they were read."));
    }

    private void send(long... timestamps) {
        for (long timestamp : timestamps) {
            kafka.send(EntityType.USER, 0, timestamp, "{\"id\":\"u\"}".getBytes(UTF_8));
        }
    }

    private OffsetTrackingConsumer consumerAfter(List<PartitionOffset> history) {
        return new OffsetTrackingConsumer(
                kafka.connect(), List.of(), history, KafkaLossPolicy.FAIL, ProgressListener.SILENT);
    }

    private static List<OffsetTrackingConsumer.ConsumedRecord> readAll(OffsetTrackingConsumer consumer, Instant now) {
        List<OffsetTrackingConsumer.ConsumedRecord> reads = new ArrayList<>();
        while (!consumer.isCaughtUp()) {
            reads.addAll(consumer.poll(Duration.ZERO, now));
        }
        return reads;
    }
}
