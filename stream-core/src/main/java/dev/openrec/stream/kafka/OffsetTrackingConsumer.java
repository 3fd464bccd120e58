package dev.openrec.stream.kafka;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Strings;
import dev.openrec.ingest.mapping.ChangeTimestamps;
import dev.openrec.stream.kafka.TopicConsumer.OffsetRange;
import dev.openrec.stream.kafka.TopicConsumer.TopicRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the topics, and fails rather than skip a record that Kafka has deleted.
 *
 * <p>The consumer tracks two offsets for each partition: how far the state has read, and how far history covers the
 * partition. They differ while a state reads again what history has, or may have lost. Records are missing only if the
 * partition starts beyond history's offset.
 */
public final class OffsetTrackingConsumer {
    /** A record cannot come from the future, so a timestamp that is further ahead of the clock than this is wrong. */
    private static final Duration MAX_TIMESTAMP_AHEAD = Duration.ofMinutes(1);

    private final TopicConsumer topics;
    private final LogTruncationDetector stateTruncations;
    private final LogTruncationDetector historyTruncations;

    private final ProgressListener progress;
    private final Map<KafkaPartition, PartitionOffset> inState = new HashMap<>();
    private final Map<KafkaPartition, PartitionOffset> inHistory = new HashMap<>();
    private List<OffsetRange> ranges = List.of();
    private final Map<KafkaPartition, Long> catchUpOffsets = new HashMap<>();
    private Map<KafkaPartition, PartitionOffset> inHistoryBeforePoll = Map.of();
    private final Set<String> compactionAccepted = new HashSet<>();
    private KafkaLossPolicy onLoss;
    private boolean reading;
    private boolean stopsWhenCaughtUp;
    private boolean hasAcceptedLoss;

    /**
     * A polled record.
     *
     * @param alreadyInFolder whether an earlier reading has put this record in history or the rejected records
     * @param changesBefore the {@linkplain PartitionOffset#changes changes} of the partition before this record
     */
    public record ConsumedRecord(
            TopicRecord record,
            boolean alreadyInFolder,
            @Nullable ChangeTimestamps changesBefore) {
        /**
         * Whether the stream must skip this message and rely on history's copy. A message without a time of its own is
         * ordered by its Kafka timestamp. A second reading could raise that timestamp, and the message would then win
         * over a delete that followed it.
         */
        public boolean isLeftToHistory(Message message) {
            return alreadyInFolder && !message.mutation().version().position().isNone();
        }
    }

    /** {@code onLoss} applies to the records that are missing now. Any later loss is a failure. */
    public OffsetTrackingConsumer(
            TopicConsumer topics,
            List<PartitionOffset> state,
            List<PartitionOffset> history,
            KafkaLossPolicy onLoss,
            ProgressListener progress) {
        this.topics = topics;
        this.stateTruncations = new LogTruncationDetector(topics);
        this.historyTruncations = new LogTruncationDetector(topics);
        this.onLoss = onLoss;
        this.progress = progress;
        state.forEach(this::moveTo);
        history.forEach(offset -> inHistory.merge(offset.partition(), offset, PartitionOffset::advancedTo));
        refresh();
        this.onLoss = KafkaLossPolicy.FAIL;
    }

    /** Makes the consumer read nothing beyond the end offsets that the last {@link #refresh} found. */
    public void stopAtEndOffsets() {
        catchUpToEndOffsets();
        stopsWhenCaughtUp = true;
    }

    /** Looks for new partitions, new end offsets, truncated logs and missing records. */
    public void refresh() {
        try {
            ranges = topics.ranges();
        } catch (MissingTopicException e) {
            throw inHistory.keySet().stream()
                            .anyMatch(partition -> partition.topic().equals(e.topic()))
                    ? e.asOutage()
                    : e;
        }
        boolean rewound = rewindTruncatedLogs();
        checkNothingIsMissing();
        if (reading && (resetInvalidOffsets() || rewound)) {
            topics.assign(stateOffsets());
        }
    }

    /** Returns the partitions as the last {@link #refresh} found them. */
    public List<OffsetRange> ranges() {
        return ranges;
    }

    /**
     * Polls for records. The first call assigns the partitions, and starts any that the state has not read at its
     * earliest offset. Timestamps of new records never decrease within a partition: a lower timestamp is raised to the
     * greatest one before it.
     */
    public List<ConsumedRecord> poll(Duration timeout, Instant now) {
        if (!reading) {
            refresh();
            resetInvalidOffsets();
            topics.assign(stateOffsets());
            if (!stopsWhenCaughtUp) {
                catchUpToEndOffsets();
            }
            reading = true;
        }
        TopicConsumer.PollResult poll = topics.poll(timeout);
        inHistoryBeforePoll = Map.copyOf(inHistory);
        List<ConsumedRecord> records = new ArrayList<>(poll.records().size());
        for (TopicRecord polled : poll.records()) {
            if (polled.offset() < limitOf(polled.partition())) {
                records.add(advanceOver(polled, now));
            }
        }
        poll.nextOffsets().forEach((partition, next) -> {
            PartitionOffset before = requireNonNull(inState.get(partition));
            long offset = Math.min(next.offset(), limitOf(partition));
            if (offset > before.next()) {
                Integer epoch = offset == next.offset() && next.leaderEpoch() != null
                        ? next.leaderEpoch()
                        : before.leaderEpoch();
                inState.put(partition, before.movedTo(offset, epoch, before.maxTimestampMillis()));
            }
        });
        List.copyOf(inState.values()).forEach(this::moveTo);
        return records;
    }

    private ConsumedRecord advanceOver(TopicRecord polled, Instant now) {
        PartitionOffset before = requireNonNull(inState.get(polled.partition()));
        PartitionOffset stored = requireNonNull(inHistory.get(polled.partition()));
        boolean alreadyInFolder = stored.hasPassed(polled.offset(), polled.leaderEpoch());
        // One producer's wrong clock must not become the timestamp of every later record.
        boolean plausible = polled.timestampMillis() <= now.toEpochMilli() + MAX_TIMESTAMP_AHEAD.toMillis();
        long timestamp = plausible ? polled.timestampMillis() : now.toEpochMilli();
        long maxTimestamp = Math.max(before.maxTimestampMillis(), stored.maxTimestampMillis());
        if (!alreadyInFolder) {
            timestamp = Math.max(timestamp, maxTimestamp);
            maxTimestamp = timestamp;
        }
        ChangeTimestamps changes = (stored.isAtOrPast(before) ? stored : before).changes();
        TopicRecord record = polled.arrivedAt(timestamp);
        MappedInput mapped = record.mapped();
        if (mapped != null) {
            // A record is mapped only once, since its mapping may have changed since the first reading.
            mapped = alreadyInFolder ? mapped.skipped(changes) : mapped.decodedIfOrderMatters(record, changes, now);
            record = record.with(mapped);
        }
        inState.put(
                polled.partition(),
                before.movedTo(polled.offset() + 1, polled.leaderEpoch(), maxTimestamp)
                        .withChanges(
                                mapped == null || mapped.outcome() == null
                                        ? changes
                                        : mapped.outcome().changes()));
        return new ConsumedRecord(record, alreadyInFolder, changes);
    }

    /** Makes the next poll return these records again. They must be the last records of the previous poll. */
    public void seekBackTo(List<ConsumedRecord> unapplied) {
        Map<KafkaPartition, ConsumedRecord> first = new HashMap<>();
        unapplied.forEach(record -> first.putIfAbsent(record.record().partition(), record));
        first.forEach((partition, record) -> {
            TopicRecord polled = record.record();
            inHistory.put(partition, requireNonNull(inHistoryBeforePoll.get(partition)));
            moveTo(requireNonNull(inState.get(partition))
                    .movedTo(
                            polled.offset(),
                            polled.leaderEpoch(),
                            record.alreadyInFolder() ? 0 : polled.timestampMillis())
                    .withChanges(record.changesBefore()));
        });
        topics.assign(stateOffsets());
    }

    /** Whether the consumer has reached the end offsets that the topics had when it began to read. */
    public boolean isCaughtUp() {
        return reading
                && stateOffsets().stream()
                        .allMatch(offset -> offset.next() >= catchUpOffsets.getOrDefault(offset.partition(), 0L));
    }

    public boolean isReading() {
        return reading;
    }

    public boolean hasAcceptedLoss() {
        return hasAcceptedLoss;
    }

    public long lag() {
        return OffsetComparisons.lagBehind(ranges, inState.values());
    }

    /** Returns how far the state has read each partition that exists now. */
    public List<PartitionOffset> stateOffsets() {
        return ranges.stream()
                .flatMap(range -> Stream.ofNullable(inState.get(range.partition())))
                .toList();
    }

    /** Returns how far history will cover each partition once all polled records have been committed. */
    public List<PartitionOffset> historyOffsets() {
        return List.copyOf(inHistory.values());
    }

    /** Returns whether any of the state's offsets has moved. */
    private boolean rewindTruncatedLogs() {
        for (PartitionOffset offset : historyTruncations.rewind(ranges, inHistory)) {
            PartitionOffset before = requireNonNull(inHistory.put(offset.partition(), offset));
            progress.warn("Kafka has truncated " + offset.partition() + ", which was read up to offset "
                    + before.next() + ". Reading it again from offset " + offset.next()
                    + ". The records that were read stay in history; any that were truncated unread are lost.");
        }
        List<PartitionOffset> rewound = stateTruncations.rewind(ranges, inState);
        rewound.forEach(offset -> inState.put(offset.partition(), offset));
        // A truncated log may never grow back to its old end offset, so catching up must not wait for that offset.
        ranges.forEach(range -> catchUpOffsets.computeIfPresent(
                range.partition(), (partition, end) -> Math.min(end, range.highWatermark())));
        return !rewound.isEmpty();
    }

    private void checkEventsAreNotCompacted() {
        inHistory.values().stream()
                .filter(PartitionOffset::compactionAccepted)
                .forEach(offset -> compactionAccepted.add(offset.partition().topic()));
        for (OffsetRange range : ranges) {
            if (range.compactsEvents()
                    && !compactionAccepted.contains(range.partition().topic())) {
                String cause =
                        "The event topic " + Strings.quote(range.partition().topic())
                                + " is compacted, so Kafka may remove an event that has not been read once a later one has its key.";
                if (onLoss == KafkaLossPolicy.FAIL) {
                    throw new OpenrecException(cause + " Set the topic's cleanup.policy to delete, or start once with "
                            + OptionNameInMessage.ACCEPT_LOSS + " to read it all the same.");
                }
                progress.warn("Accepting a loss. " + cause);
                compactionAccepted.add(range.partition().topic());
            }
        }
    }

    private void checkNothingIsMissing() {
        checkEventsAreNotCompacted();
        List<String> gaps = new ArrayList<>();
        Set<String> recreated = new HashSet<>();
        List<KafkaPartition> affected = new ArrayList<>();
        for (OffsetRange range : ranges) {
            PartitionOffset offset = inHistory.get(range.partition());
            if (offset != null && !range.contains(offset)) {
                gaps.add(describeGap(range, offset));
                affected.add(range.partition());
                if (!offset.isInTopic(range.topicId())) {
                    recreated.add(offset.topicId());
                }
            }
        }
        if (gaps.isEmpty()) {
            return;
        }
        if (onLoss == KafkaLossPolicy.FAIL) {
            throw new OpenrecException(
                    "Kafka no longer has records that may not be in history. Import them if you have them; then add "
                            + OptionNameInMessage.ACCEPT_LOSS + " to go on from the earliest offset.",
                    gaps);
        }
        gaps.forEach(gap -> progress.warn("Accepting a loss. " + gap));
        hasAcceptedLoss = true;
        for (Map<KafkaPartition, PartitionOffset> offsets : List.of(inState, inHistory)) {
            offsets.values()
                    .removeIf(offset -> affected.contains(offset.partition()) || recreated.contains(offset.topicId()));
        }
    }

    private static String describeGap(OffsetRange range, PartitionOffset offset) {
        String partition = range.partition() + ": ";
        if (!offset.isInTopic(range.topicId())) {
            return partition + "the topic was recreated. Whatever the old one held from offset " + offset.next()
                    + " on is gone.";
        }
        return offset.next() < range.start()
                ? partition + "offsets " + offset.next() + " to " + (range.start() - 1)
                        + " were deleted before they were read."
                : partition + "it ends at offset " + range.highWatermark() + ", though it was read up to "
                        + offset.next() + ".";
    }

    /**
     * Moves each of the state's offsets that is absent or out of range to its partition's start. Returns whether any
     * offset has changed.
     */
    private boolean resetInvalidOffsets() {
        boolean changed = false;
        for (OffsetRange range : ranges) {
            PartitionOffset offset = OffsetComparisons.resumeOffsetIn(range, inState.get(range.partition()));
            changed |= !offset.equals(inState.get(range.partition()));
            moveTo(offset);
            inHistory.computeIfPresent(range.partition(), (partition, covered) -> covered.updatedFrom(range));
        }
        return changed;
    }

    private void moveTo(PartitionOffset offset) {
        inState.put(offset.partition(), offset);
        inHistory.merge(offset.partition(), offset, PartitionOffset::advancedTo);
    }

    private long limitOf(KafkaPartition partition) {
        return stopsWhenCaughtUp ? catchUpOffsets.getOrDefault(partition, 0L) : Long.MAX_VALUE;
    }

    private void catchUpToEndOffsets() {
        ranges.forEach(range -> catchUpOffsets.put(range.partition(), range.end()));
    }
}
