package dev.openrec.stream;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.OpenrecException;
import dev.openrec.stores.folder.DataFolder;
import dev.openrec.stores.folder.Lease;
import dev.openrec.stores.folder.Workspace;
import dev.openrec.stores.generation.Generation;
import dev.openrec.stores.generation.Generations;
import dev.openrec.stream.archive.Checkpoint;
import dev.openrec.stream.archive.Pause;
import dev.openrec.stream.archive.Reports;
import dev.openrec.stream.source.KafkaAddress;
import dev.openrec.stream.source.KafkaRanges;
import dev.openrec.stream.source.OpenTransactions;
import dev.openrec.stream.source.Positions;
import dev.openrec.stream.source.Topics;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How the stream of a data folder is doing, as far as the folder tells.
 *
 * @param process the one that holds the lease and has renewed it lately, if any does
 * @param lag at the checkpoint, unless it is {@link #withLagIn} Kafka
 * @param openTransactions describes those that hold records back now; empty unless it is {@link #withLagIn} Kafka
 */
public record StreamStatus(
        Instant now,
        @Nullable String process,
        @Nullable Checkpoint checkpoint,
        @Nullable Pause pause,
        long lag,
        List<String> openTransactions,
        @Nullable String generation) {
    private static final long FEW_REJECTED = 100;
    private static final long MOST_REJECTED_PERCENT = 1;

    /** Without {@code maxLag} the lag is not checked. Without {@code maxRejected}, the share of rejected records in the last hour is. */
    public record Limits(
            Duration maxAge,
            @Nullable Long maxLag,
            @Nullable Long maxRejected) {}

    public static StreamStatus read(DataFolder data, Instant now) {
        try {
            if (!data.root().exists() || !data.root().isFolder()) {
                throw new OpenrecException("There is no data folder at " + data.root() + ". Name another with --data.");
            }
            Reports reports = new Reports(data);
            Optional<Checkpoint> checkpoint = reports.checkpoint();
            return new StreamStatus(
                    now,
                    Workspace.liveStreamIn(data, now).map(Lease.Claim::process).orElse(null),
                    checkpoint.orElse(null),
                    reports.pause().orElse(null),
                    checkpoint.orElse(Checkpoint.NONE).lag(),
                    List.of(),
                    new Generations(data).findCurrent().map(Generation::id).orElse(null));
        } catch (IOException | IllegalArgumentException e) {
            throw OpenrecException.because("Cannot read " + data.root(), e);
        }
    }

    public long secondsSince(long epochMillis) {
        return Math.max(0, now.toEpochMilli() - epochMillis) / 1000;
    }

    /** Returns what the stream found wrong at its last checkpoint. */
    public List<String> problems() {
        return requireNonNullElse(checkpoint, Checkpoint.NONE).problems();
    }

    /** Describes each limit that has been passed, and each of the stream's problems. */
    public List<String> beyond(Limits limits) {
        if (checkpoint == null) {
            return List.of("No stream has made a checkpoint here.");
        }
        List<String> passed = new ArrayList<>();
        long maxAge = limits.maxAge().toSeconds();
        if (secondsSince(checkpoint.atMillis()) > maxAge) {
            passed.add("The last checkpoint is " + secondsSince(checkpoint.atMillis()) + " s old; --max-age is "
                    + maxAge + " s.");
        } else if (pause != null && secondsSince(pause.sinceMillis()) > maxAge) {
            passed.add("The stream has been paused for " + secondsSince(pause.sinceMillis()) + " s; --max-age is "
                    + maxAge + " s.");
        }
        if (limits.maxLag() != null && lag > limits.maxLag()) {
            passed.add("The lag is " + lag + "; --max-lag is " + limits.maxLag() + ".");
            openTransactions.stream()
                    .filter(cause -> !problems().contains(cause))
                    .forEach(passed::add);
        }
        passed.addAll(problems());
        Checkpoint.RecordCount lastHour = checkpoint.recordsInLastHour(now);
        if (limits.maxRejected() == null
                && lastHour.rejected() >= FEW_REJECTED
                && lastHour.rejected() * 100 > lastHour.read() * MOST_REJECTED_PERCENT) {
            passed.add(lastHour.rejected() + " of the last hour's " + lastHour.read()
                    + " records were rejected, which is over " + MOST_REJECTED_PERCENT
                    + "%. 'openrec rejected' says why.");
        }
        long rejected = checkpoint.rejectedInLastDay(now);
        if (limits.maxRejected() != null && rejected > limits.maxRejected()) {
            passed.add("Records rejected in the last day: " + rejected + "; --max-rejected is " + limits.maxRejected()
                    + ".");
        }
        return passed;
    }

    /** With the lag that there is now. */
    public StreamStatus withLagIn(KafkaAddress kafka) {
        Checkpoint last = requireNonNullElse(checkpoint, Checkpoint.NONE);
        try (KafkaRanges ranges = new KafkaRanges(kafka)) {
            List<Topics.Range> all = ranges.all();
            // A state that is being made again is further behind than history.
            long behind = Math.max(Positions.lagBehind(all, last.positions()), last.publishing() ? 0 : last.lag());
            return new StreamStatus(now, process, checkpoint, pause, behind, OpenTransactions.in(all), generation);
        }
    }
}
