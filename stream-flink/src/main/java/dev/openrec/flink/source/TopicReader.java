package dev.openrec.flink.source;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Rejection;
import dev.openrec.flink.job.Incoming;
import dev.openrec.flink.job.Parcel;
import dev.openrec.flink.job.Urgency;
import dev.openrec.stream.StreamRequest;
import dev.openrec.stream.archive.Arrivals;
import dev.openrec.stream.run.Context;
import dev.openrec.stream.run.Lateness;
import dev.openrec.stream.run.Policy;
import dev.openrec.stream.run.Timer;
import dev.openrec.stream.run.Vitals;
import dev.openrec.stream.source.Intake;
import dev.openrec.stream.source.KafkaTopics;
import dev.openrec.stream.source.MissingTopicException;
import dev.openrec.stream.source.OpenTransactions;
import dev.openrec.stream.source.Position;
import dev.openrec.stream.source.Topics;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One reader's work on the topics. When Kafka fails it halts and says so, since what it has read may be nowhere else. */
final class TopicReader implements AutoCloseable {
    private final StreamRequest request;
    private final Context context;
    private final int reader;
    private final int readers;
    private final Consumer<Report> coordinator;
    private final Lateness lateness;
    private final OpenTransactions transactions;
    private final Timer sinceRefreshed;
    private @Nullable Topics topics;
    private @Nullable Intake intake;
    private Urgency urgency = Urgency.AFTER_ROUND;
    private boolean atGoal;
    private boolean failed;
    private volatile long lag;

    TopicReader(StreamRequest request, Context context, int reader, int readers, Consumer<Report> coordinator) {
        this.request = request;
        this.context = context;
        this.reader = reader;
        this.readers = readers;
        this.coordinator = coordinator;
        this.lateness = new Lateness(context);
        this.transactions = new OpenTransactions(request.policy().longestTransaction());
        this.sinceRefreshed = new Timer(context.clock());
    }

    void begin(Order.ReadTopics order) {
        urgency = order.urgency();
        List<Position> kept = Share.of(order.history(), reader, readers);
        try {
            topics = new Share(new KafkaTopics(request.kafka()), reader, readers);

            intake = new Intake(
                    topics, order.fromEarliest() ? List.of() : kept, kept, order.acceptLoss(), context.progress());
            if (request.policy().untilCaughtUp()) {
                intake.stopAtEndOffsets();
            }
        } catch (OpenrecException e) {
            fail(e);
        }
    }

    void goLive() {
        urgency = Urgency.LIVE;
    }

    /** Returns whether there were any. */
    boolean readSome(Consumer<Parcel> output) {
        if (intake == null || failed || (atGoal && request.policy().untilCaughtUp())) {
            return false;
        }
        Instant now = context.clock().instant();
        List<Intake.Read> reads;
        try {
            if (sinceRefreshed.every(Policy.LOOK_AT_STORES)) {
                intake.refresh();
                lag = intake.lag();
                coordinator.accept(new Report.Lag(lag, transactions.problemsIn(intake.ranges(), now)));
            }
            reads = intake.poll(Duration.ZERO, now);
        } catch (OpenrecException e) {
            fail(e);
            return false;
        }

        reads.forEach(read -> take(read, now, output));
        if (!atGoal && intake.reachedGoal()) {
            atGoal = true;
            coordinator.accept(new Report.AtGoal());
        }
        return !reads.isEmpty();
    }

    /** From any thread. */
    long lag() {
        return lag;
    }

    Report atBarrier(long checkpoint) {
        return intake == null
                ? new Report.AtBarrier(checkpoint, List.of(), null, 0, false)
                : new Report.AtBarrier(
                        checkpoint,
                        intake.positions(),
                        intake.historyPositions(),
                        intake.lag(),
                        urgency == Urgency.LIVE);
    }

    @Override
    public void close() {
        if (topics != null) {
            topics.close();
        }
    }

    private void take(Intake.Read read, Instant now, Consumer<Parcel> output) {
        Topics.Delivery delivery = read.delivery();
        context.vitals().add(Vitals.Count.RECORDS, 1);
        try {
            Message message = delivery.decode(now);
            if (read.isLeftToHistory(message)) {
                return;
            }
            lateness.see(delivery.partition(), message.mutation(), now);
            output.accept(Incoming.parcelOf(message, now, request.hbase() != null, urgency));
        } catch (Rejection why) {
            if (!read.again()) {
                context.countRejected(delivery, why);
                output.accept(Incoming.parcelOf(Arrivals.rejected(delivery, why)));
            }
        }
    }

    private void fail(OpenrecException e) {
        failed = true;
        // The coordinator has found every topic before it lets a reader begin.
        coordinator.accept(Report.KafkaFailed.of(e instanceof MissingTopicException missing ? missing.asOutage() : e));
    }
}
