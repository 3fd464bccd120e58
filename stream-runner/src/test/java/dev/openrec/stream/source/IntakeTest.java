package dev.openrec.stream.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.Progress;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Rejection;
import dev.openrec.stream.fake.FakeBroker;
import dev.openrec.stream.fake.Faults;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class IntakeTest {
    private static final Instant NOW = Instant.ofEpochSecond(1_790_000_000);
    private static final long MILLIS = NOW.toEpochMilli();
    private static final Partition USERS = new Partition("user", 0);

    private final FakeBroker kafka = new FakeBroker(Faults.NONE, new Random(1));

    @Test
    void timestampsNeverGoBackOrFarAheadWithinAPartition() {
        send(MILLIS - 5000, MILLIS - 9000, MILLIS + 1_800_000, MILLIS + 10);

        assertThat(readAll(intakeAfter(List.of()), NOW))
                .extracting(read -> read.delivery().timestampMillis())
                .containsExactly(MILLIS - 5000, MILLIS - 5000, MILLIS, MILLIS + 10);
    }

    @Test
    void aBareRecordThatIsReadAgainIsLeftToHistoryAndDatesNoLaterOne() throws Rejection {
        send(MILLIS + 1_800_000, MILLIS + 10);
        Intake first = intakeAfter(List.of());
        readAll(first, NOW);
        send(MILLIS + 20);

        // The checkpoint of release 0.1.0 has no timestamp.
        for (List<Position> history : List.of(first.historyPositions(), List.of(new Position(USERS, "id", 2)))) {
            Instant later = NOW.plusSeconds(7200);
            List<Intake.Read> reads = readAll(intakeAfter(history), later);

            assertThat(reads.get(1).isLeftToHistory(reads.get(1).delivery().decode(later)))
                    .isTrue();
            assertThat(reads.get(2).isLeftToHistory(reads.get(2).delivery().decode(later)))
                    .isFalse();
            assertThat(reads.get(2).delivery().timestampMillis()).isEqualTo(MILLIS + 20);
        }
    }

    @Test
    void aRecordAtARewrittenOffsetIsNewAndLaterThanTheTruncatedOnes() {
        send(MILLIS, MILLIS, MILLIS);
        Intake first = intakeAfter(List.of());
        readAll(first, NOW);
        kafka.truncate(USERS, 2);
        send(MILLIS);

        Intake.Read rewritten =
                readAll(intakeAfter(first.historyPositions()), NOW).get(1);

        assertThat(rewritten.again()).isFalse();
        assertThat(rewritten.delivery().timestampMillis()).isGreaterThan(MILLIS);
    }

    @Test
    void acceptingALossDoesNotAcceptALaterOne() {
        send(1, 2, 3);
        kafka.deleteBefore(USERS, 2);
        Intake intake =
                new Intake(kafka.connect(), List.of(), List.of(new Position(USERS, "id", 1)), true, Progress.SILENT);
        readAll(intake, NOW);

        send(4, 5);
        kafka.deleteBefore(USERS, 4);

        assertThatThrownBy(intake::refresh).hasMessageContaining("--accept-loss");
    }

    @Test
    void aRestoredFolderWithoutAPositionNeedsThePartitionFromItsStart() {
        send(1, 2, 3);
        kafka.deleteBefore(USERS, 2);

        assertThatThrownBy(() -> intakeAfter(
                        Positions.withEveryPartition(List.of(), kafka.connect().ranges())))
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

    private Intake intakeAfter(List<Position> history) {
        return new Intake(kafka.connect(), List.of(), history, false, Progress.SILENT);
    }

    private static List<Intake.Read> readAll(Intake intake, Instant now) {
        List<Intake.Read> reads = new ArrayList<>();
        while (!intake.reachedGoal()) {
            reads.addAll(intake.poll(Duration.ZERO, now));
        }
        return reads;
    }
}
