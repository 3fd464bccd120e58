package dev.openrec.stream;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.OpenrecException;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.JobLease;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.generation.Generation;
import dev.openrec.history.generation.GenerationStore;
import dev.openrec.stream.folder.StreamCheckpoint;
import dev.openrec.stream.folder.StreamStatusFiles;
import dev.openrec.stream.kafka.KafkaAddress;
import dev.openrec.stream.kafka.OffsetRangeFetcher;
import dev.openrec.stream.kafka.OpenTransactionMonitor;
import dev.openrec.stream.kafka.PartitionOffsets;
import dev.openrec.stream.kafka.TopicClient;
import dev.openrec.stream.metrics.StreamPause;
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
        @Nullable StreamCheckpoint checkpoint,
        @Nullable StreamPause pause,
        long lag,
        List<String> openTransactions,
        @Nullable String generation) {
    private static final long MIN_REJECTED_TO_REPORT = 100;
    private static final long MAX_REJECTED_PERCENT = 1;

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
            StreamStatusFiles statusFiles = new StreamStatusFiles(data);
            Optional<StreamCheckpoint> checkpoint = statusFiles.checkpoint();
            return new StreamStatus(
                    now,
                    JobWorkspace.liveStreamLeaseIn(data, now)
                            .map(JobLease.Claim::process)
                            .orElse(null),
                    checkpoint.orElse(null),
                    statusFiles.pause().orElse(null),
                    checkpoint.orElse(StreamCheckpoint.NONE).lag(),
                    List.of(),
                    new GenerationStore(data).findCurrent().map(Generation::id).orElse(null));
        } catch (IOException | IllegalArgumentException e) {
            throw OpenrecException.because("Cannot read " + data.root(), e);
        }
    }

    public long secondsSince(long epochMillis) {
        return Math.max(0, now.toEpochMilli() - epochMillis) / 1000;
    }

    /** Returns what the stream found wrong at its last checkpoint. */
    public List<String> problems() {
        return requireNonNullElse(checkpoint, StreamCheckpoint.NONE).problems();
    }

    /** Describes each limit that has been passed, and each of the stream's problems. */
    public List<String> violationsOf(Limits limits) {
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
        StreamCheckpoint.RecordCount lastHour = checkpoint.recordsInLastHour(now);
        if (limits.maxRejected() == null
                && lastHour.rejected() >= MIN_REJECTED_TO_REPORT
                && lastHour.rejected() * 100 > lastHour.read() * MAX_REJECTED_PERCENT) {
            passed.add(lastHour.rejected() + " of the last hour's " + lastHour.read()
                    + " records were rejected, which is over " + MAX_REJECTED_PERCENT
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
        StreamCheckpoint last = requireNonNullElse(checkpoint, StreamCheckpoint.NONE);
        try (OffsetRangeFetcher ranges = new OffsetRangeFetcher(kafka)) {
            List<TopicClient.OffsetRange> all = ranges.all();
            // A state that is being made again is further behind than history.
            long behind =
                    Math.max(PartitionOffsets.lagBehind(all, last.positions()), last.publishing() ? 0 : last.lag());
            return new StreamStatus(
                    now, process, checkpoint, pause, behind, OpenTransactionMonitor.describeAll(all), generation);
        }
    }
}
