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
import dev.openrec.stream.source.Intake;
import dev.openrec.stream.source.KafkaAddress;
import dev.openrec.stream.source.KafkaRanges;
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
 */
public record StreamStatus(
        Instant now,
        @Nullable String process,
        @Nullable Checkpoint checkpoint,
        @Nullable Pause pause,
        long lag,
        @Nullable String generation) {

    /** A limit that is null is not checked. */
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
                    new Generations(data).findCurrent().map(Generation::id).orElse(null));
        } catch (IOException | IllegalArgumentException e) {
            throw OpenrecException.because("Cannot read " + data.root(), e);
        }
    }

    public long secondsSince(long epochMillis) {
        return Math.max(0, now.toEpochMilli() - epochMillis) / 1000;
    }

    /** Each limit that has been passed, in words. */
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
            // A state that is being made again is further behind than history.
            long behind =
                    Math.max(Intake.lagBehind(ranges.all(), last.positions()), last.publishing() ? 0 : last.lag());
            return new StreamStatus(now, process, checkpoint, pause, behind, generation);
        }
    }
}
