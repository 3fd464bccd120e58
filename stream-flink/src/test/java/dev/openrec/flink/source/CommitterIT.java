package dev.openrec.flink.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.Progress;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.serving.Write;
import dev.openrec.core.snapshot.Tiling;
import dev.openrec.flink.job.Host;
import dev.openrec.flink.job.Hosts;
import dev.openrec.flink.job.JobSpec;
import dev.openrec.flink.job.Specs;
import dev.openrec.flink.job.Staging;
import dev.openrec.stores.redis.Receipt;
import dev.openrec.stores.redis.RedisServingStore;
import dev.openrec.stream.archive.Archive;
import dev.openrec.stream.archive.Arrivals;
import dev.openrec.stream.archive.Checkpoint;
import dev.openrec.stream.archive.Consignment;
import dev.openrec.stream.run.GroupOffsets;
import dev.openrec.stream.run.Safeguards;
import dev.openrec.stream.source.Partition;
import dev.openrec.stream.source.Position;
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

/** A checkpoint of two readers and two stagers, on a real folder and Redis. */
class CommitterIT {
    private static final List<Position> READ = List.of(new Position(new Partition("event", 0), "id", 7));

    private final List<Position> toldToGroup = new ArrayList<>();
    private JobSpec spec;
    private Host host;
    private RedisServingStore serving;
    private Committer committer;

    @BeforeEach
    void begin(@TempDir File folder) throws Exception {
        spec = Specs.of(folder, RedisServer.empty().url(), Tiling.DEFAULT);
        host = Hosts.of(spec);
        host.archive().holdLease();
        serving = spec.request().serving(false);
        serving.claim();
        Crew crew = new Crew(2, Memory.blank(spec), Runnable::run, (order, reader) -> {});
        committer = new Committer(
                spec,
                host,
                crew,
                serving,
                new GroupOffsets(toldToGroup::addAll, Progress.SILENT),
                Checkpoint.NONE,
                Receipt.of(1, false, "").behind(new Receipt.Gate(1, "")));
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
                List.of(new Write.OfSnapshot(
                        new Entity(EntityKind.USER, "u"), "{\"catalogSha256\":\"\"}".getBytes(UTF_8))),
                Receipt.of(2, false, ""));

        assertThatCode(() -> Safeguards.checkNoSnapshotWouldShrink(
                        spec.request().policy(), serving, host.archive().checkpoint(), host.archive(), List.of()))
                .doesNotThrowAnyException();
    }

    @Test
    void filesOfAnAbortedCheckpointGoInWithTheNextAndTheMarkWaitsForTheFirstRound() throws IOException {
        stage(1, 0, "aborted");
        stage(2, 0, "first");
        stage(2, 1, "second");
        stage(3, 0, "later");

        complete(2, List.of());

        assertThat(host.archive().listHistory(Archive.OnLoss.FAIL, file -> true).files())
                .hasSize(3);
        assertThat(host.archive().checkpoint().orElseThrow().positions()).isEqualTo(READ);
        assertThat(toldToGroup).isEqualTo(READ);
        assertThat(host.archive().mark()).contains(Instant.ofEpochMilli(1));
    }

    @Test
    void noOffsetMovesWhileATaskStagesWhereTheJobManagerCannotSee() throws IOException {
        stage(1, 0, "seen");

        assertThatThrownBy(() -> complete(1, List.of()))
                .hasMessageContaining("cannot see what the task managers have staged");

        assertThat(host.archive().checkpoint().orElseThrow().positions()).isEmpty();
        assertThat(toldToGroup).isEmpty();
    }

    @Test
    void noOffsetMovesBeforeEveryReaderHasBegunSinceNotEveryStagerLeavesANoteYet() {
        complete(1, null);

        assertThat(host.archive().checkpoint().orElseThrow().positions()).isEmpty();
        assertThat(toldToGroup).isEmpty();
    }

    private void stage(long checkpoint, int task, String line) throws IOException {
        Arrivals arrivals = new Arrivals();
        arrivals.add(new Arrivals.Day(EntityType.EVENT, LocalDate.EPOCH), line.getBytes(UTF_8));
        Staging.of(
                        checkpoint,
                        5,
                        task,
                        2,
                        Consignment.of(arrivals, spec.staging(), spec.request().data()))
                .leaveIn(spec.staging());
    }

    private void complete(long checkpoint, List<Position> ofSecondReader) {
        committer.take(new Crew.Cut(checkpoint, Memory.blank(spec), false));
        committer.take(new Crew.Reported(0, new Report.AtBarrier(checkpoint, READ, READ, 0, false)));
        committer.take(new Crew.Reported(1, new Report.AtBarrier(checkpoint, List.of(), ofSecondReader, 0, false)));
        committer.take(new Crew.Completed(checkpoint));
        committer.commitWhatIsComplete();
    }
}
