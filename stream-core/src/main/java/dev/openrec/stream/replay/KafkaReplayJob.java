package dev.openrec.stream.replay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.UsageException;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.MessageTimeShift;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.RejectionException;
import dev.openrec.history.files.TextLine;
import dev.openrec.stream.kafka.KafkaAddress;
import dev.openrec.stream.kafka.SourceTopic;
import dev.openrec.stream.kafka.StartAndEndOffsetFetcher;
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

/**
 * Sends stored messages to the Kafka topics. The job reads its input twice: once to check it, and once to send it. A
 * line that is not a valid message is sent unchanged.
 */
public final class KafkaReplayJob {
    private static final int LINES_PER_PROGRESS = 1000;

    private final KafkaReplayRequest request;
    private final Clock clock;
    private final ProgressListener progress;
    private final ReplayInputFiles files;
    private final Map<EntityType, Long> lines = new EnumMap<>(EntityType.class);
    private final AtomicReference<@Nullable OpenrecException> failure = new AtomicReference<>();
    private long invalid;
    private @Nullable String firstInvalid;
    private long newestPastEventTime = -1;
    private long newestKnownTime;
    private long sent;

    /**
     * What a replay will send.
     *
     * @param lines the number of lines for each topic, including invalid lines
     * @param firstInvalid the file, line and cause of the first invalid line
     */
    public record ReplayPlan(
            int files,
            Map<String, Long> lines,
            long invalid,
            @Nullable String firstInvalid,
            MessageTimeShift shift) {
        public long shiftSeconds() {
            return shift.seconds();
        }

        public long total() {
            return lines.values().stream().mapToLong(Long::longValue).sum();
        }
    }

    public KafkaReplayJob(KafkaReplayRequest request, Clock clock, ProgressListener progress) {
        this.request = request;
        this.clock = clock;
        this.progress = progress;
        this.files = ReplayInputFiles.in(request.source(), request.typeIfBare());
    }

    /** Checks the files and the topics, and sends nothing. Call it once. */
    public ReplayPlan plan() {
        long now = clock.instant().getEpochSecond();
        files.forEachLine((line, typeIfBare, place) -> check(line, typeIfBare, place, now));
        Map<String, Long> byTopic = new LinkedHashMap<>();
        lines.forEach((type, count) -> byTopic.put(topicOf(type), count));
        ReplayPlan plan = new ReplayPlan(
                files.files().size(),
                byTopic,
                invalid,
                firstInvalid,
                request.shiftToNow() && newestPastEventTime >= 0
                        ? MessageTimeShift.toNow(clock.instant().getEpochSecond(), newestPastEventTime, newestKnownTime)
                        : new MessageTimeShift(0, 0));
        if (plan.total() == invalid) {
            throw new OpenrecException("Nothing was sent: " + request.source()
                    + (firstInvalid == null
                            ? " is empty."
                            : " has no valid message (" + firstInvalid + "). Replay takes JSON lines, with "
                                    + OptionNameInMessage.ENTITY
                                    + " for bare users or items. Import other formats, and replay the history."));
        }
        try (StartAndEndOffsetFetcher ranges = new StartAndEndOffsetFetcher(request.kafka())) {
            ranges.of(byTopic.keySet());
        }
        return plan;
    }

    /** Returns once Kafka has acknowledged every line. */
    public void send(ReplayPlan plan) {
        KafkaAddress kafka = request.kafka();
        long start = System.nanoTime();
        KafkaProducer<byte[], byte[]> producer = kafka.connect(() -> new KafkaProducer<>(
                kafka.settings(Map.of(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, "" + 2 * Message.MAX_BYTES)),
                new ByteArraySerializer(),
                new ByteArraySerializer()));
        try {
            files.forEachLine((line, typeIfBare, place) -> {
                throttle(start);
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

    private void check(TextLine line, EntityType typeIfBare, String place, long now) {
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
                newestKnownTime = Math.max(newestKnownTime, known);
            }
            // An event with a future time comes from a wrong clock. Shifting that event to the present would push all
            // the others into the past.
            if (mutation.type() == EntityType.EVENT && time > 0 && time <= now) {
                newestPastEventTime = Math.max(newestPastEventTime, time);
            }
        } catch (RejectionException rejection) {
            lines.merge(typeIfBare, 1L, Long::sum);
            if (invalid++ == 0) {
                firstInvalid = place + ": " + rejection.detail();
            }
        }
    }

    private ProducerRecord<byte[], byte[]> recordOf(TextLine line, EntityType typeIfBare, ReplayPlan plan) {
        try {
            Message message = Message.parseAny(line.bytes(), typeIfBare);
            String key = message.partitionKey();
            return new ProducerRecord<>(
                    topicOf(message.mutation().type()),
                    key == null ? null : key.getBytes(UTF_8),
                    plan.shiftSeconds() == 0 ? line.bytes() : plan.shift().applyTo(message));
        } catch (RejectionException invalidLine) {
            return new ProducerRecord<>(topicOf(typeIfBare), line.bytes());
        }
    }

    /** Returns the first topic that takes openrec's own messages. */
    private String topicOf(EntityType type) {
        return request.kafka().topics().stream()
                .filter(topic -> topic.type() == type && topic.mapping() == null)
                .map(SourceTopic::name)
                .findFirst()
                .orElseThrow(() -> new UsageException("Nothing was sent: there are " + type + " messages, and kafka."
                        + type + ".topic is empty or names only topics with a mapping."));
    }

    private void throttle(long startNanos) {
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
