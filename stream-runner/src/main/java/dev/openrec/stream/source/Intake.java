package dev.openrec.stream.source;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.Progress;
import dev.openrec.core.message.KafkaPosition;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Text;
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
public final class Intake {
    /** A timestamp that is further ahead of the clock than this is wrong: the record has arrived already. */
    private static final Duration MOST_AHEAD = Duration.ofMinutes(1);

    private final Topics topics;
    private final LogTruncations stateTruncations;
    private final LogTruncations historyTruncations;

    private final Progress progress;
    private final Map<Partition, Position> read = new HashMap<>();
    private final Map<Partition, Position> kept = new HashMap<>();
    private List<Topics.Range> ranges = List.of();
    private final Map<Partition, Long> goal = new HashMap<>();
    private Map<Partition, Position> keptBeforePoll = Map.of();
    private final Set<String> compactionAccepted = new HashSet<>();
    private boolean acceptLoss;
    private boolean reading;
    private boolean stopsAtGoal;
    private boolean lostRecords;

    /** {@code again} is whether the data folder has had this record before. */
    public record Read(Topics.Delivery delivery, boolean again) {
        /**
         * Whether the stream must skip this message and rely on history's copy. A message that is ordered by its Kafka
         * position could get a later timestamp at a second reading, and would then win over a delete that followed it.
         */
        public boolean isLeftToHistory(Message message) {
            return again && !message.mutation().version().position().equals(KafkaPosition.NONE);
        }
    }

    /** Fails if records are missing. {@code acceptLoss} covers those that are missing now, and no later loss. */
    public Intake(Topics topics, List<Position> state, List<Position> history, boolean acceptLoss, Progress progress) {
        this.topics = topics;
        this.stateTruncations = new LogTruncations(topics);
        this.historyTruncations = new LogTruncations(topics);
        this.acceptLoss = acceptLoss;
        this.progress = progress;
        state.forEach(this::moveTo);
        history.forEach(position -> kept.merge(position.partition(), position, Position::advancedTo));
        refresh();
        // The user has seen only the losses that there are now.
        this.acceptLoss = false;
    }

    /** Makes the end offsets last seen the goal, and reads nothing beyond them. */
    public void stopAtEndOffsets() {
        goal.putAll(endOffsets());
        stopsAtGoal = true;
    }

    /** Looks for new partitions, new end offsets, truncated logs and missing records. */
    public void refresh() {
        try {
            ranges = topics.ranges();
        } catch (MissingTopicException e) {
            throw kept.keySet().stream().anyMatch(partition -> partition.topic().equals(e.topic())) ? e.asOutage() : e;
        }
        boolean rewound = rewindTruncatedLogs();
        checkNothingIsMissing();
        if (reading && (placeReaders() || rewound)) {
            topics.assign(positions());
        }
    }

    /** Returns the partitions as the last {@link #refresh} found them. */
    public List<Topics.Range> ranges() {
        return ranges;
    }

    /**
     * The first call starts the reading, at the earliest offset of a partition that the state has not read. A record whose
     * timestamp is below that of an earlier record of its partition is given that timestamp, since it cannot have arrived sooner.
     */
    public List<Read> poll(Duration wait, Instant now) {
        if (!reading) {
            refresh();
            placeReaders();
            topics.assign(positions());
            if (!stopsAtGoal) {
                goal.putAll(endOffsets());
            }
            reading = true;
        }
        Topics.Poll poll = topics.poll(wait);
        keptBeforePoll = Map.copyOf(kept);
        List<Read> reads = new ArrayList<>(poll.deliveries().size());
        for (Topics.Delivery delivery : poll.deliveries()) {
            if (delivery.offset() < limitOf(delivery.partition())) {
                reads.add(advanceOver(delivery, now));
            }
        }
        poll.next().forEach((partition, next) -> {
            Position before = requireNonNull(read.get(partition));
            long offset = Math.min(next.offset(), limitOf(partition));
            if (offset > before.next()) {
                Integer epoch = offset == next.offset() && next.leaderEpoch() != null
                        ? next.leaderEpoch()
                        : before.leaderEpoch();
                read.put(partition, before.movedTo(offset, epoch, before.maxTimestampMillis()));
            }
        });
        List.copyOf(read.values()).forEach(this::moveTo);
        return reads;
    }

    private Read advanceOver(Topics.Delivery delivery, Instant now) {
        Position before = requireNonNull(read.get(delivery.partition()));
        Position inHistory = requireNonNull(kept.get(delivery.partition()));
        boolean again = inHistory.hasPassed(delivery.offset(), delivery.leaderEpoch());
        // One producer's wrong clock must not become the timestamp of every later record.
        boolean plausible = delivery.timestampMillis() <= now.toEpochMilli() + MOST_AHEAD.toMillis();
        long timestamp = plausible ? delivery.timestampMillis() : now.toEpochMilli();
        long greatest = Math.max(before.maxTimestampMillis(), inHistory.maxTimestampMillis());
        if (!again) {
            timestamp = Math.max(timestamp, greatest);
            greatest = timestamp;
        }
        read.put(delivery.partition(), before.movedTo(delivery.offset() + 1, delivery.leaderEpoch(), greatest));
        return new Read(delivery.withTimestamp(timestamp), again);
    }

    /** Goes back to before these, the end of the last poll, so that the next one brings them again. */
    public void giveBack(List<Read> untaken) {
        Map<Partition, Read> first = new HashMap<>();
        untaken.forEach(record -> first.putIfAbsent(record.delivery().partition(), record));
        first.forEach((partition, record) -> {
            Topics.Delivery delivery = record.delivery();
            kept.put(partition, requireNonNull(keptBeforePoll.get(partition)));
            moveTo(requireNonNull(read.get(partition))
                    .movedTo(
                            delivery.offset(),
                            delivery.leaderEpoch(),
                            record.again() ? 0 : delivery.timestampMillis()));
        });
        topics.assign(positions());
    }

    /** Whether all has been read that the topics held when the reading began. */
    public boolean reachedGoal() {
        return reading
                && positions().stream()
                        .allMatch(position -> position.next() >= goal.getOrDefault(position.partition(), 0L));
    }

    public boolean isReading() {
        return reading;
    }

    /** Whether a loss has been accepted. */
    public boolean lostRecords() {
        return lostRecords;
    }

    public long lag() {
        return Positions.lagBehind(ranges, read.values());
    }

    /** How far the state has read the partitions that there are now. */
    public List<Position> positions() {
        return ranges.stream()
                .flatMap(range -> Stream.ofNullable(read.get(range.partition())))
                .toList();
    }

    /** How far history will have them, once all that was delivered is in it. */
    public List<Position> historyPositions() {
        return List.copyOf(kept.values());
    }

    /** Returns whether the state's position in any partition has moved. */
    private boolean rewindTruncatedLogs() {
        for (Position position : historyTruncations.rewind(ranges, kept)) {
            Position before = requireNonNull(kept.put(position.partition(), position));
            progress.note("Kafka has truncated " + position.partition() + ", which was read up to offset "
                    + before.next() + ". Reading it again from offset " + position.next()
                    + ". The records that were read stay in history; any that were truncated unread are lost.");
        }
        List<Position> rewound = stateTruncations.rewind(ranges, read);
        rewound.forEach(position -> read.put(position.partition(), position));
        // A truncated log may never reach the end that it had.
        ranges.forEach(range ->
                goal.computeIfPresent(range.partition(), (partition, end) -> Math.min(end, range.highWatermark())));
        return !rewound.isEmpty();
    }

    private void checkEventsAreNotCompacted() {
        kept.values().stream()
                .filter(Position::compactionAccepted)
                .forEach(position -> compactionAccepted.add(position.partition().topic()));
        for (Topics.Range range : ranges) {
            if (range.compactsEvents()
                    && !compactionAccepted.contains(range.partition().topic())) {
                String cause = "The event topic " + Text.quote(range.partition().topic())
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
        List<Partition> affected = new ArrayList<>();
        for (Topics.Range range : ranges) {
            Position position = kept.get(range.partition());
            if (position != null && !range.holds(position)) {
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
        lostRecords = true;
        for (Map<Partition, Position> positions : List.of(read, kept)) {
            positions
                    .values()
                    .removeIf(position ->
                            affected.contains(position.partition()) || recreated.contains(position.topicId()));
        }
    }

    private static String describeGap(Topics.Range range, Position position) {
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
    private boolean placeReaders() {
        boolean changed = false;
        for (Topics.Range range : ranges) {
            Position position = Positions.placeIn(range, read.get(range.partition()));
            changed |= !position.equals(read.get(range.partition()));
            moveTo(position);
            kept.computeIfPresent(range.partition(), (partition, inHistory) -> inHistory.updatedFrom(range));
        }
        return changed;
    }

    private void moveTo(Position position) {
        read.put(position.partition(), position);
        kept.merge(position.partition(), position, Position::advancedTo);
    }

    private long limitOf(Partition partition) {
        return stopsAtGoal ? goal.getOrDefault(partition, 0L) : Long.MAX_VALUE;
    }

    private Map<Partition, Long> endOffsets() {
        return ranges.stream().collect(Collectors.toMap(Topics.Range::partition, Topics.Range::end));
    }
}
