package dev.openrec.stream;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.feature.CatalogStamp;
import dev.openrec.history.folder.CatalogActivation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.FeatureCatalogStore;
import dev.openrec.history.folder.JobLease;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.folder.RemovalStore;
import dev.openrec.history.generation.RebuildGeneration;
import dev.openrec.history.generation.RebuildGenerationStore;
import dev.openrec.stream.folder.StreamOffsetCheckpoint;
import dev.openrec.stream.folder.StreamStatusFiles;
import dev.openrec.stream.kafka.KafkaAddress;
import dev.openrec.stream.kafka.OffsetComparisons;
import dev.openrec.stream.kafka.OpenTransactionMonitor;
import dev.openrec.stream.kafka.StartAndEndOffsetFetcher;
import dev.openrec.stream.kafka.TopicConsumer;
import dev.openrec.stream.metrics.StreamOutageStatus;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The status of a data folder's stream, as read from the folder.
 *
 * @param process the process that holds the lease and has renewed it recently, if any
 * @param lag the lag at the last checkpoint, or the current lag after {@link #withLagIn}
 * @param openTransactions the transactions that are holding records back; only {@link #withLagIn} finds them
 * @param servedCatalog the catalog that the stream serves, or served last; null if no stream has recorded one
 * @param hasRemovedData whether the stream's state is from before the last erasure or expiry
 */
public record StreamStatus(
        Instant now,
        @Nullable String process,
        @Nullable StreamOffsetCheckpoint checkpoint,
        @Nullable StreamOutageStatus pause,
        long lag,
        List<String> openTransactions,
        @Nullable String generation,
        CatalogStamp catalogInUse,
        @Nullable CatalogStamp servedCatalog,
        boolean hasRemovedData) {
    private static final long MIN_REJECTED_TO_REPORT = 100;
    private static final long MAX_REJECTED_PERCENT = 1;

    /**
     * If {@code maxLag} is null, the lag is not checked. If {@code maxRejected} is null, the percentage of rejected
     * records in the last hour is checked instead.
     */
    public record Limits(
            Duration maxAge,
            @Nullable Long maxLag,
            @Nullable Long maxRejected) {}

    public static StreamStatus read(DataFolder data, Instant now) {
        try {
            if (!data.root().exists() || !data.root().isFolder()) {
                throw new OpenrecException("There is no data folder at " + data.root() + ". Name another with "
                        + OptionNameInMessage.DATA + ".");
            }
            StreamStatusFiles statusFiles = new StreamStatusFiles(data);
            Optional<StreamOffsetCheckpoint> checkpoint = statusFiles.checkpoint();
            return new StreamStatus(
                    now,
                    JobWorkspace.liveStreamLeaseIn(data, now)
                            .map(JobLease.Claim::process)
                            .orElse(null),
                    checkpoint.orElse(null),
                    statusFiles.pause().orElse(null),
                    checkpoint.orElse(StreamOffsetCheckpoint.NONE).lag(),
                    List.of(),
                    new RebuildGenerationStore(data)
                            .findCurrent()
                            .map(RebuildGeneration::id)
                            .orElse(null),
                    new FeatureCatalogStore(data).stampInUse(),
                    statusFiles.servedActivation().map(CatalogActivation::stamp).orElse(null),
                    checkpoint.isPresent()
                            && checkpoint.get().exclusionsVersion()
                                    < new RemovalStore(data).current().version());
        } catch (IOException | IllegalArgumentException e) {
            throw OpenrecException.because("Cannot read " + data.root(), e);
        }
    }

    public long secondsSince(long epochMillis) {
        return Math.max(0, now.toEpochMilli() - epochMillis) / 1000;
    }

    /** Returns the problems that the stream recorded at its last checkpoint. */
    public List<String> problems() {
        return requireNonNullElse(checkpoint, StreamOffsetCheckpoint.NONE).problems();
    }

    /** Describes each limit that is exceeded, and each of the stream's problems. */
    public List<String> violationsOf(Limits limits) {
        if (checkpoint == null) {
            return List.of("No stream has made a checkpoint here.");
        }
        List<String> violations = new ArrayList<>();
        long maxAge = limits.maxAge().toSeconds();
        if (secondsSince(checkpoint.atMillis()) > maxAge) {
            violations.add("The last checkpoint is " + secondsSince(checkpoint.atMillis()) + " s old; "
                    + OptionNameInMessage.MAX_AGE + " is " + maxAge + " s.");
        } else if (pause != null && secondsSince(pause.sinceMillis()) > maxAge) {
            violations.add("The stream has been paused for " + secondsSince(pause.sinceMillis()) + " s; "
                    + OptionNameInMessage.MAX_AGE + " is " + maxAge + " s.");
        }
        if (limits.maxLag() != null && lag > limits.maxLag()) {
            violations.add("The lag is " + lag + "; " + OptionNameInMessage.MAX_LAG + " is " + limits.maxLag() + ".");
            openTransactions.stream()
                    .filter(cause -> !problems().contains(cause))
                    .forEach(violations::add);
        }
        violations.addAll(problems());
        StreamOffsetCheckpoint.RecordCount lastHour = checkpoint.recordsInLastHour(now);
        if (limits.maxRejected() == null
                && lastHour.rejected() >= MIN_REJECTED_TO_REPORT
                && lastHour.rejected() * 100 > lastHour.read() * MAX_REJECTED_PERCENT) {
            violations.add(lastHour.rejected() + " of the last hour's " + lastHour.read()
                    + " records were rejected, which is over " + MAX_REJECTED_PERCENT
                    + "%. 'openrec rejected' says why.");
        }
        long rejected = checkpoint.rejectedInLastDay(now);
        if (limits.maxRejected() != null && rejected > limits.maxRejected()) {
            violations.add("Records rejected in the last day: " + rejected + "; " + OptionNameInMessage.MAX_REJECTED
                    + " is " + limits.maxRejected() + ".");
        }
        return violations;
    }

    /** Returns this status with the current lag and open transactions, as Kafka reports them. */
    public StreamStatus withLagIn(KafkaAddress kafka) {
        StreamOffsetCheckpoint last = requireNonNullElse(checkpoint, StreamOffsetCheckpoint.NONE);
        try (StartAndEndOffsetFetcher ranges = new StartAndEndOffsetFetcher(kafka)) {
            List<TopicConsumer.OffsetRange> all = ranges.all();
            // A state that is being rebuilt lags further than history does, and only the checkpoint records its lag.
            long behind =
                    Math.max(OffsetComparisons.lagBehind(all, last.offsets()), last.publishing() ? 0 : last.lag());
            return new StreamStatus(
                    now,
                    process,
                    checkpoint,
                    pause,
                    behind,
                    OpenTransactionMonitor.describeAll(all),
                    generation,
                    catalogInUse,
                    servedCatalog,
                    hasRemovedData);
        }
    }
}
