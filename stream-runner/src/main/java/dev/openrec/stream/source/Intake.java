package dev.openrec.stream.source;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.Progress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the topics without skipping anything unnoticed.
 *
 * <p>It keeps two positions for each partition: how far the state has read, and how far history has. They differ while
 * a lost state is read again. Records are missing only if the topic now starts beyond history's position.
 */
public final class Intake {
    private final Topics topics;
    private final boolean acceptLoss;
    private final Progress progress;
    private final Map<Partition, Position> read = new HashMap<>();
    private final Map<Partition, Position> kept = new HashMap<>();
    private List<Topics.Range> ranges = List.of();
    private Map<Partition, Long> goal = Map.of();
    private Map<Partition, Position> keptBeforePoll = Map.of();
    private boolean reading;
    private boolean stopsAtGoal;
    private boolean lostRecords;

    /** {@code again} is whether the data folder has had this record before. */
    public record Read(Topics.Delivery delivery, boolean again) {}

    /** Fails if records are missing. */
    public Intake(Topics topics, List<Position> state, List<Position> history, boolean acceptLoss, Progress progress) {
        this.topics = topics;
        this.acceptLoss = acceptLoss;
        this.progress = progress;
        state.forEach(this::moveTo);
        for (Position position : history) {
            if (!isAtOrPast(kept.get(position.partition()), position)) {
                kept.put(position.partition(), position);
            }
        }
        refresh();
    }

    /** Makes the end offsets last seen the goal, and reads nothing beyond them. */
    public void stopAtEndOffsets() {
        goal = endOffsets();
        stopsAtGoal = true;
    }

    /** Looks for new partitions, new end offsets and missing records. */
    public void refresh() {
        ranges = topics.ranges();
        checkNothingIsMissing();
        if (reading && placeReaders()) {
            topics.assign(positions());
        }
    }

    /** The first call starts the reading, at the earliest offset of a partition that the state has not read. */
    public List<Read> poll(Duration wait) {
        if (!reading) {
            refresh();
            placeReaders();
            topics.assign(positions());
            goal = stopsAtGoal ? goal : endOffsets();
            reading = true;
        }
        Topics.Poll poll = topics.poll(wait);
        keptBeforePoll = Map.copyOf(kept);
        List<Read> deliveries = poll.deliveries().stream()
                .filter(delivery -> delivery.offset() < limitOf(delivery.partition()))
                .map(delivery -> new Read(
                        delivery,
                        delivery.offset()
                                < requireNonNull(kept.get(delivery.partition())).next()))
                .toList();
        poll.next().forEach((partition, next) -> {
            Position before = requireNonNull(read.get(partition));
            moveTo(new Position(
                    partition, before.topicId(), Math.max(before.next(), Math.min(next, limitOf(partition)))));
        });
        return deliveries;
    }

    /** Goes back to before these, the end of the last poll, so that the next one brings them again. */
    public void giveBack(List<Read> untaken) {
        Map<Partition, Long> first = new HashMap<>();
        untaken.forEach(record -> first.putIfAbsent(
                record.delivery().partition(), record.delivery().offset()));
        first.forEach((partition, offset) -> {
            kept.put(partition, requireNonNull(keptBeforePoll.get(partition)));
            moveTo(new Position(partition, requireNonNull(read.get(partition)).topicId(), offset));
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
        return lagBehind(ranges, read.values());
    }

    /** Offsets between the positions and the ends of their partitions. */
    public static long lagBehind(List<Topics.Range> ranges, Collection<Position> positions) {
        Map<Partition, Position> at =
                positions.stream().collect(Collectors.toMap(Position::partition, position -> position));
        return ranges.stream()
                .mapToLong(range -> {
                    Position position = at.get(range.partition());
                    // The reader may have passed an end offset that was seen a moment ago.
                    boolean past = position != null
                            && position.topicId().equals(range.topicId())
                            && position.next() > range.end();
                    return past ? 0 : range.end() - placeIn(range, position);
                })
                .sum();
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

    private void checkNothingIsMissing() {
        List<String> gaps = new ArrayList<>();
        Set<String> recreated = new HashSet<>();
        List<Partition> affected = new ArrayList<>();
        for (Topics.Range range : ranges) {
            Position position = kept.get(range.partition());
            if (position != null && !range.holds(position)) {
                gaps.add(describeGap(range, position));
                affected.add(range.partition());
                if (!position.topicId().equals(range.topicId())) {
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
        if (!position.topicId().equals(range.topicId())) {
            return partition + "the topic was recreated. Whatever the old one held from offset " + position.next()
                    + " on is gone.";
        }
        return position.next() < range.start()
                ? partition + "offsets " + position.next() + " to " + (range.start() - 1)
                        + " were deleted before they were read."
                : partition + "it ends at offset " + range.end() + ", though it was read up to " + position.next()
                        + ".";
    }

    /** Returns whether any position changed. */
    private boolean placeReaders() {
        boolean changed = false;
        for (Topics.Range range : ranges) {
            Position position =
                    new Position(range.partition(), range.topicId(), placeIn(range, read.get(range.partition())));
            changed |= !position.equals(read.get(range.partition()));
            moveTo(position);
        }
        return changed;
    }

    /** The position's offset if the partition still has it, and otherwise the earliest. */
    private static long placeIn(Topics.Range range, @Nullable Position position) {
        return position != null && range.holds(position) ? position.next() : range.start();
    }

    private void moveTo(Position position) {
        read.put(position.partition(), position);
        if (!isAtOrPast(kept.get(position.partition()), position)) {
            kept.put(position.partition(), position);
        }
    }

    private static boolean isAtOrPast(@Nullable Position position, Position other) {
        return position != null && position.topicId().equals(other.topicId()) && position.next() >= other.next();
    }

    private long limitOf(Partition partition) {
        return stopsAtGoal ? goal.getOrDefault(partition, 0L) : Long.MAX_VALUE;
    }

    private Map<Partition, Long> endOffsets() {
        return ranges.stream().collect(Collectors.toMap(Topics.Range::partition, Topics.Range::end));
    }
}
