package dev.openrec.stream.kafka;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.message.KafkaPosition;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Strings;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Reads the topics without skipping anything unnoticed.
 *
 * <p>It keeps two positions for each partition: how far the state has read, and how far history has. They differ while
 * a lost state is read again. Records are missing only if the topic now starts beyond history's position.
 */
public final class OffsetTrackingConsumer {
    /** A timestamp that is further ahead of the clock than this is wrong: the record has arrived already. */
    private static final Duration MAX_TIMESTAMP_AHEAD = Duration.ofMinutes(1);

    private final TopicClient topics;
    private final LogTruncationDetector stateTruncations;
    private final LogTruncationDetector historyTruncations;

    private final ProgressListener progress;
    private final Map<KafkaPartition, PartitionOffset> inState = new HashMap<>();
    private final Map<KafkaPartition, PartitionOffset> inHistory = new HashMap<>();
    private List<TopicClient.OffsetRange> ranges = List.of();
    private final Map<KafkaPartition, Long> catchUpOffsets = new HashMap<>();
    private Map<KafkaPartition, PartitionOffset> inHistoryBeforePoll = Map.of();
    private final Set<String> compactionAccepted = new HashSet<>();
    private boolean acceptLoss;
    private boolean reading;
    private boolean stopsWhenCaughtUp;
    private boolean hasAcceptedLoss;

    /** {@code alreadyInFolder} is whether the data folder has had this record before. */
    public record ConsumedRecord(TopicClient.TopicRecord record, boolean alreadyInFolder) {
        /**
         * Whether the stream must skip this message and rely on history's copy. A message that is ordered by its Kafka
         * position could get a later timestamp at a second reading, and would then win over a delete that followed it.
         */
        public boolean isLeftToHistory(Message message) {
            return alreadyInFolder && !message.mutation().version().position().equals(KafkaPosition.NONE);
        }
    }

    /** Fails if records are missing. {@code acceptLoss} covers those that are missing now, and no later loss. */
    public OffsetTrackingConsumer(
            TopicClient topics,
            List<PartitionOffset> state,
            List<PartitionOffset> history,
            boolean acceptLoss,
            ProgressListener progress) {
        this.topics = topics;
        this.stateTruncations = new LogTruncationDetector(topics);
        this.historyTruncations = new LogTruncationDetector(topics);
        this.acceptLoss = acceptLoss;
        this.progress = progress;
        state.forEach(this::moveTo);
        history.forEach(position -> inHistory.merge(position.partition(), position, PartitionOffset::advancedTo));
        refresh();
        // The user has seen only the losses that there are now.
        this.acceptLoss = false;
    }

    /** Makes the end offsets last seen the goal, and reads nothing beyond them. */
    public void stopAtEndOffsets() {
        catchUpOffsets.putAll(endOffsets());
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
    public List<TopicClient.OffsetRange> ranges() {
        return ranges;
    }

    /**
     * The first call starts the reading, at the earliest offset of a partition that the state has not read. A record whose
     * timestamp is below that of an earlier record of its partition is given that timestamp, since it cannot have arrived sooner.
     */
    public List<ConsumedRecord> poll(Duration wait, Instant now) {
        if (!reading) {
            refresh();
            resetInvalidOffsets();
            topics.assign(stateOffsets());
            if (!stopsWhenCaughtUp) {
                catchUpOffsets.putAll(endOffsets());
            }
            reading = true;
        }
        TopicClient.PollResult poll = topics.poll(wait);
        inHistoryBeforePoll = Map.copyOf(inHistory);
        List<ConsumedRecord> reads = new ArrayList<>(poll.records().size());
        for (TopicClient.TopicRecord delivery : poll.records()) {
            if (delivery.offset() < limitOf(delivery.partition())) {
                reads.add(advanceOver(delivery, now));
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
        return reads;
    }

    private ConsumedRecord advanceOver(TopicClient.TopicRecord delivery, Instant now) {
        PartitionOffset before = requireNonNull(inState.get(delivery.partition()));
        PartitionOffset stored = requireNonNull(inHistory.get(delivery.partition()));
        boolean again = stored.hasPassed(delivery.offset(), delivery.leaderEpoch());
        // One producer's wrong clock must not become the timestamp of every later record.
        boolean plausible = delivery.timestampMillis() <= now.toEpochMilli() + MAX_TIMESTAMP_AHEAD.toMillis();
        long timestamp = plausible ? delivery.timestampMillis() : now.toEpochMilli();
        long greatest = Math.max(before.maxTimestampMillis(), stored.maxTimestampMillis());
        if (!again) {
            timestamp = Math.max(timestamp, greatest);
            greatest = timestamp;
        }
        inState.put(delivery.partition(), before.movedTo(delivery.offset() + 1, delivery.leaderEpoch(), greatest));
        return new ConsumedRecord(delivery.withTimestamp(timestamp), again);
    }

    /** Goes back to before these, the end of the last poll, so that the next one brings them again. */
    public void seekBackTo(List<ConsumedRecord> untaken) {
        Map<KafkaPartition, ConsumedRecord> first = new HashMap<>();
        untaken.forEach(record -> first.putIfAbsent(record.record().partition(), record));
        first.forEach((partition, record) -> {
            TopicClient.TopicRecord delivery = record.record();
            inHistory.put(partition, requireNonNull(inHistoryBeforePoll.get(partition)));
            moveTo(requireNonNull(inState.get(partition))
                    .movedTo(
                            delivery.offset(),
                            delivery.leaderEpoch(),
                            record.alreadyInFolder() ? 0 : delivery.timestampMillis()));
        });
        topics.assign(stateOffsets());
    }

    /** Whether all has been read that the topics held when the reading began. */
    public boolean isCaughtUp() {
        return reading
                && stateOffsets().stream()
                        .allMatch(position -> position.next() >= catchUpOffsets.getOrDefault(position.partition(), 0L));
    }

    public boolean isReading() {
        return reading;
    }

    /** Whether a loss has been accepted. */
    public boolean hasAcceptedLoss() {
        return hasAcceptedLoss;
    }

    public long lag() {
        return PartitionOffsets.lagBehind(ranges, inState.values());
    }

    /** How far the state has read the partitions that there are now. */
    public List<PartitionOffset> stateOffsets() {
        return ranges.stream()
                .flatMap(range -> Stream.ofNullable(inState.get(range.partition())))
                .toList();
    }

    /** How far history will have them, once all that was delivered is in it. */
    public List<PartitionOffset> historyOffsets() {
        return List.copyOf(inHistory.values());
    }

    /** Returns whether the state's position in any partition has moved. */
    private boolean rewindTruncatedLogs() {
        for (PartitionOffset position : historyTruncations.rewind(ranges, inHistory)) {
            PartitionOffset before = requireNonNull(inHistory.put(position.partition(), position));
            progress.note("Kafka has truncated " + position.partition() + ", which was read up to offset "
                    + before.next() + ". Reading it again from offset " + position.next()
                    + ". The records that were read stay in history; any that were truncated unread are lost.");
        }
        List<PartitionOffset> rewound = stateTruncations.rewind(ranges, inState);
        rewound.forEach(position -> inState.put(position.partition(), position));
        // A truncated log may never reach the end that it had.
        ranges.forEach(range -> catchUpOffsets.computeIfPresent(
                range.partition(), (partition, end) -> Math.min(end, range.highWatermark())));
        return !rewound.isEmpty();
    }

    private void checkEventsAreNotCompacted() {
        inHistory.values().stream()
                .filter(PartitionOffset::compactionAccepted)
                .forEach(position -> compactionAccepted.add(position.partition().topic()));
        for (TopicClient.OffsetRange range : ranges) {
            if (range.compactsEvents()
                    && !compactionAccepted.contains(range.partition().topic())) {
                String cause =
                        "The event topic " + Strings.quote(range.partition().topic())
                                + " is compacted, so Kafka may remove an event that has not been read once a later one has its key.";
                if (!acceptLoss) {
                    throw new OpenrecException(
                            cause
                                    + " Set the topic's cleanup.policy to delete, or start once with --accept-loss to read it all the same.");
                }
                progress.note("Accepting a loss. " + cause);
                compactionAccepted.add(range.partition().topic());
            }
        }
    }

    private void checkNothingIsMissing() {
        checkEventsAreNotCompacted();
        List<String> gaps = new ArrayList<>();
        Set<String> recreated = new HashSet<>();
        List<KafkaPartition> affected = new ArrayList<>();
        for (TopicClient.OffsetRange range : ranges) {
            PartitionOffset position = inHistory.get(range.partition());
            if (position != null && !range.contains(position)) {
                gaps.add(describeGap(range, position));
                affected.add(range.partition());
                if (!position.isInTopic(range.topicId())) {
                    recreated.add(position.topicId());
                }
            }
        }
        if (gaps.isEmpty()) {
            return;
        }
        if (!acceptLoss) {
            throw new OpenrecException(
                    "Kafka no longer has records that may not be in history. Import them if you have them; then add"
                            + " --accept-loss to go on from the earliest offset.",
                    gaps);
        }
        gaps.forEach(gap -> progress.note("Accepting a loss. " + gap));
        hasAcceptedLoss = true;
        for (Map<KafkaPartition, PartitionOffset> positions : List.of(inState, inHistory)) {
            positions
                    .values()
                    .removeIf(position ->
                            affected.contains(position.partition()) || recreated.contains(position.topicId()));
        }
    }

    private static String describeGap(TopicClient.OffsetRange range, PartitionOffset position) {
        String partition = range.partition() + ": ";
        if (!position.isInTopic(range.topicId())) {
            return partition + "the topic was recreated. Whatever the old one held from offset " + position.next()
                    + " on is gone.";
        }
        return position.next() < range.start()
                ? partition + "offsets " + position.next() + " to " + (range.start() - 1)
                        + " were deleted before they were read."
                : partition + "it ends at offset " + range.highWatermark() + ", though it was read up to "
                        + position.next() + ".";
    }

    /** Returns whether any position changed. */
    private boolean resetInvalidOffsets() {
        boolean changed = false;
        for (TopicClient.OffsetRange range : ranges) {
            PartitionOffset position = PartitionOffsets.resumeOffsetIn(range, inState.get(range.partition()));
            changed |= !position.equals(inState.get(range.partition()));
            moveTo(position);
            inHistory.computeIfPresent(range.partition(), (partition, offset) -> offset.updatedFrom(range));
        }
        return changed;
    }

    private void moveTo(PartitionOffset position) {
        inState.put(position.partition(), position);
        inHistory.merge(position.partition(), position, PartitionOffset::advancedTo);
    }

    private long limitOf(KafkaPartition partition) {
        return stopsWhenCaughtUp ? catchUpOffsets.getOrDefault(partition, 0L) : Long.MAX_VALUE;
    }

    private Map<KafkaPartition, Long> endOffsets() {
        return ranges.stream()
                .collect(Collectors.toMap(TopicClient.OffsetRange::partition, TopicClient.OffsetRange::end));
    }
}
