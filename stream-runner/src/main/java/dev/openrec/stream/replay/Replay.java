package dev.openrec.stream.replay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.Progress;
import dev.openrec.core.UsageException;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.Rejection;
import dev.openrec.core.message.TimeShift;
import dev.openrec.stores.files.Line;
import dev.openrec.stream.source.KafkaAddress;
import dev.openrec.stream.source.KafkaRanges;
import java.time.Clock;
import java.time.Duration;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** Reads everything once to check it, and again to send it. A line that is not a valid message is sent as it is. */
public final class Replay {
    private static final int LINES_PER_PROGRESS = 1000;

    private final ReplayRequest request;
    private final Clock clock;
    private final Progress progress;
    private final ReplayFiles files;
    private final Map<EntityType, Long> lines = new EnumMap<>(EntityType.class);
    private final AtomicReference<@Nullable OpenrecException> failure = new AtomicReference<>();
    private long invalid;
    private @Nullable String firstInvalid;
    private long newestPast = -1;
    private long newestKnown;
    private long sent;

    /**
     * What there is to send.
     *
     * @param lines by topic, the invalid ones included
     * @param firstInvalid its place and cause
     */
    public record Plan(
            int files,
            Map<String, Long> lines,
            long invalid,
            @Nullable String firstInvalid,
            TimeShift shift) {
        public long shiftSeconds() {
            return shift.seconds();
        }

        public long total() {
            return lines.values().stream().mapToLong(Long::longValue).sum();
        }
    }

    public Replay(ReplayRequest request, Clock clock, Progress progress) {
        this.request = request;
        this.clock = clock;
        this.progress = progress;
        this.files = ReplayFiles.in(request.source(), request.typeIfBare());
    }

    /** Checks the files and the topics, and sends nothing. Call it once. */
    public Plan plan() {
        long now = clock.instant().getEpochSecond();
        files.forEachLine((line, typeIfBare, place) -> check(line, typeIfBare, place, now));
        Map<String, Long> byTopic = new LinkedHashMap<>();
        lines.forEach((type, count) -> byTopic.put(topicOf(type), count));
        Plan plan = new Plan(
                files.files().size(),
                byTopic,
                invalid,
                firstInvalid,
                request.shiftToNow() && newestPast >= 0
                        ? TimeShift.toNow(clock.instant().getEpochSecond(), newestPast, newestKnown)
                        : new TimeShift(0, 0));
        if (plan.total() == invalid) {
            throw new OpenrecException("Nothing was sent: " + request.source()
                    + (firstInvalid == null
                            ? " is empty."
                            : " has no valid message (" + firstInvalid
                                    + "). Replay takes JSON lines, with --entity for bare users or"
                                    + " items. Import other formats, and replay the history."));
        }
        try (KafkaRanges ranges = new KafkaRanges(request.kafka())) {
            ranges.of(byTopic.keySet());
        }
        return plan;
    }

    /** Returns once Kafka has acknowledged every line. */
    public void send(Plan plan) {
        KafkaAddress kafka = request.kafka();
        long start = System.nanoTime();
        KafkaProducer<byte[], byte[]> producer = kafka.connect(() -> new KafkaProducer<>(
                kafka.settings(Map.of(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, "" + 2 * Message.MAX_BYTES)),
                new ByteArraySerializer(),
                new ByteArraySerializer()));
        try {
            files.forEachLine((line, typeIfBare, place) -> {
                awaitTurn(start);
                var unused =
                        producer.send(recordOf(line, typeIfBare, plan), (written, error) -> noteFailure(error, place));
                throwAnyFailure();
                if (++sent % LINES_PER_PROGRESS == 0 || request.perSecond() > 0) {
                    progress.advance("Sending", sent, plan.total());
                }
            });
            producer.flush();
            throwAnyFailure();
        } finally {
            producer.close(Duration.ZERO);
        }
    }

    private void check(Line line, EntityType typeIfBare, String place, long now) {
        if (line.isTooLarge()) {
            throw new OpenrecException(
                    "Nothing was sent: " + place + " is " + Message.tooLarge().detail() + ".");
        }
        try {
            Mutation mutation = Message.parseAny(line.bytes(), typeIfBare).mutation();
            lines.merge(mutation.type(), 1L, Long::sum);
            long time = mutation.version().businessTime();
            long known = mutation.version().knownAtMillis() / 1000;
            if (known <= now) {
                newestKnown = Math.max(newestKnown, known);
            }
            // An event from the future is a slip of some clock, and must not push all others into the past.
            if (mutation.type() == EntityType.EVENT && time > 0 && time <= now) {
                newestPast = Math.max(newestPast, time);
            }
        } catch (Rejection why) {
            lines.merge(typeIfBare, 1L, Long::sum);
            if (invalid++ == 0) {
                firstInvalid = place + ": " + why.detail();
            }
        }
    }

    private ProducerRecord<byte[], byte[]> recordOf(Line line, EntityType typeIfBare, Plan plan) {
        try {
            Message message = Message.parseAny(line.bytes(), typeIfBare);
            String key = message.partitionKey();
            return new ProducerRecord<>(
                    topicOf(message.mutation().type()),
                    key == null ? null : key.getBytes(UTF_8),
                    plan.shiftSeconds() == 0 ? line.bytes() : plan.shift().applyTo(message));
        } catch (Rejection invalidLine) {
            return new ProducerRecord<>(topicOf(typeIfBare), line.bytes());
        }
    }

    private String topicOf(EntityType type) {
        String topic = request.kafka().topics().get(type);
        if (topic == null) {
            throw new UsageException(
                    "Nothing was sent: there are " + type + " messages, and kafka." + type + ".topic is empty.");
        }
        return topic;
    }

    private void awaitTurn(long startNanos) {
        long due = request.perSecond() > 0 ? startNanos + (long) (sent * 1e9 / request.perSecond()) : startNanos;
        while (due - System.nanoTime() > 0) {
            LockSupport.parkNanos(due - System.nanoTime());
        }
    }

    private void noteFailure(@Nullable Exception error, String place) {
        if (error != null) {
            failure.compareAndSet(
                    null,
                    OpenrecException.because(
                            request.kafka() + " did not take " + place + " (sending everything again is harmless)",
                            error));
        }
    }

    private void throwAnyFailure() {
        OpenrecException first = failure.get();
        if (first != null) {
            throw first;
        }
    }
}
