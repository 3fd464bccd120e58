package dev.openrec.stream.run;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.Rejection;
import dev.openrec.stores.redis.ServingStore;
import dev.openrec.stream.archive.Archive;
import dev.openrec.stream.archive.Arrivals;
import dev.openrec.stream.source.Intake;
import dev.openrec.stream.source.OpenTransactions;
import dev.openrec.stream.source.Topics;
import dev.openrec.stream.state.Arrived;
import dev.openrec.stream.state.Parallel;
import dev.openrec.stream.state.StreamState;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * The stream from one start to the next failure. It begins at the state's last commit, and publishes nothing until it
 * has read every history file and reached the topics' end offsets; so Redis never goes back, whoever wrote it last.
 */
final class Session implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(50);
    /** A poll of this many is nearly full, so more are waiting. A stream that keeps up seldom gets one. */
    private static final int BUSY_POLL = 1000;

    private final Context context;
    private final Archive archive;
    private final StreamState state;
    private final Intake intake;
    private final HistoryIntake history;
    private final Publisher publisher;
    private final Lists lists;
    private final Outlet outlet;
    private final Checkpointer checkpointer;
    private final Lateness lateness;
    private final ServingStore serving;
    private final OpenTransactions transactions;
    private final Timer sinceStoresSeen;
    private final Timer sinceHistorySeen;
    private boolean underWay;
    private boolean outdated;
    private boolean recordsWaiting;

    Session(
            Context context,
            Archive archive,
            StreamState state,
            Intake intake,
            HistoryIntake history,
            Publisher publisher,
            Lists lists,
            Outlet outlet,
            ServingStore serving,
            Checkpointer checkpointer) {
        this.serving = serving;
        this.transactions = new OpenTransactions(context.policy().longestTransaction());
        this.context = context;
        this.archive = archive;
        this.state = state;
        this.intake = intake;
        this.history = history;
        this.publisher = publisher;
        this.lists = lists;
        this.outlet = outlet;
        this.checkpointer = checkpointer;
        this.lateness = new Lateness(context);
        this.sinceStoresSeen = new Timer(context.clock());
        this.sinceHistorySeen = new Timer(context.clock());
    }

    /** Does a little of whatever there is to do. */
    void step() {
        Instant now = context.clock().instant();
        state.setClock(now);
        lookAround();
        if (history.hasMore()) {
            history.readSome(publisher::hold);
        }
        if (publisher.isOpen() ? !context.policy().untilCaughtUp() : !history.hasMore()) {
            boolean busy = history.hasMore()
                    || (publisher.isOpen() && publisher.hasBacklog())
                    || publisher.areTilesDue()
                    || lists.isBusy();
            List<Intake.Read> reads = fromKafka(() -> intake.poll(busy ? Duration.ZERO : POLL, now));
            takeWhatFits(reads, now);
            recordsWaiting = reads.size() >= BUSY_POLL;
        }
        countDueEvents();
        if (!publisher.isOpen() && intake.reachedGoal()) {
            publisher.open();
            lists.open();
            commit();
        }
        publish();
        if (checkpointer.isNeededForMemory(publisher.markedBytes())
                || (checkpointer.isDue() && !publisher.hasFresh())) {
            beginCheckpoint();
            underWay = true;
        }
        underWay |= isIdle();
        context.vitals().beat(now, phase(), intake.lag());
    }

    /** Whether the session has got far enough to show that the stores work. */
    boolean isUnderWay() {
        return underWay;
    }

    /** Whether the data folder has been given another catalog since the session began. */
    boolean isOutdated() {
        return outdated;
    }

    /** Whether all that has been read is published. */
    boolean isIdle() {
        return publisher.isOpen()
                && !history.hasMore()
                && !publisher.hasBacklog()
                && !publisher.hasWaiting()
                && !publisher.areTilesDue()
                && lists.isIdle();
    }

    void checkpoint() {
        lists.flush();
        beginCheckpoint();
        state.awaitDurable();
    }

    /** Fails if Redis has lost what it was given. */
    void checkIntact() {
        outlet.checkIntact();
    }

    @Override
    public void close() {
        outlet.abandon();
        history.close();
    }

    private void lookAround() {
        if (sinceStoresSeen.every(Policy.LOOK_AT_STORES)) {
            checkpointer.checkLease();
            outdated = !archive.catalog().stamp().equals(state.catalog().stamp());
            outlet.checkIntact();
            fromKafka(() -> {
                intake.refresh();
                return intake;
            });
            context.report(
                    Vitals.Store.KAFKA,
                    transactions.problemsIn(intake.ranges(), context.clock().instant()));
            context.report(Vitals.Store.REDIS, serving.problems());
        }
        if (publisher.isOpen()
                && !context.policy().untilCaughtUp()
                && !history.hasMore()
                && sinceHistorySeen.every(Policy.LOOK_AT_HISTORY)) {
            serving.noteNewestImport(history.lookForRecentFiles());
            context.report(Vitals.Store.HISTORY, archive.problems());
        }
    }

    /** When Kafka fails, what has been read is still sound, and may be nowhere else by the time Kafka is back. */
    private <T> T fromKafka(Supplier<T> call) {
        try {
            return call.get();
        } catch (OpenrecException e) {
            countDueEvents();
            checkpoint();
            throw e;
        }
    }

    private void takeWhatFits(List<Intake.Read> reads, Instant now) {
        List<Intake.Read> untaken = new ArrayList<>();
        Parallel.inOrder(reads, read -> parse(read, now), parsed -> {
            if (untaken.isEmpty() && !state.isOverfull()) {
                take(parsed, now);
            } else {
                untaken.add(parsed.source());
            }
        });
        if (!untaken.isEmpty()) {
            intake.giveBack(untaken);
        }
    }

    private Parsed<Intake.Read> parse(Intake.Read read, Instant now) {
        return Parsed.of(read, () -> state.prepare(read.delivery().decode(now), false));
    }

    private void take(Parsed<Intake.Read> parsed, Instant now) {
        context.vitals().add(Vitals.Count.RECORDS, 1);
        Arrived record = parsed.arrived();
        if (record != null && parsed.source().isLeftToHistory(record.message())) {
            return;
        }
        if (record != null) {
            lateness.see(
                    parsed.source().delivery().partition(), record.message().mutation(), now);
            boolean inHistory = state.applyRecord(record, publisher::mark);
            // Reading the topics again would otherwise copy days of history.
            if (!inHistory || publisher.isOpen()) {
                checkpointer.arrivals().add(record.message(), now);
            }
        } else if (!parsed.source().again()) {
            reject(parsed.source().delivery(), requireNonNull(parsed.why()));
        }
    }

    private void reject(Topics.Delivery delivery, Rejection why) {
        checkpointer.arrivals().add(Arrivals.rejected(delivery, why));
        context.countRejected(delivery, why);
    }

    private void countDueEvents() {
        while (state.countDueEvents(publisher::mark)) {
            if (checkpointer.isNeededForMemory(publisher.markedBytes())) {
                commit();
            }
        }
    }

    private void publish() {
        lists.publishSome(recordsWaiting);
        if (publisher.isFlushDue(recordsWaiting)) {
            flush();
        }
        if (publisher.areTilesDue()) {
            settle();
            publisher.renewSomeTiles();
        }
        if (publisher.isOpen() && !history.hasMore() && publisher.hasBacklog()) {
            settle();
            publisher.publishSomeBacklog();
        }
        if (!outlet.isComplete() && !state.backlog().hasEverything()) {
            // Nothing would publish it all again, so the state must first know which of its tiles expire.
            checkpoint();
            outlet.tellComplete();
        }
    }

    /** The state may still be on its way to the disk. */
    private void beginCheckpoint() {
        publisher.hurry();
        flush();
        commit();
    }

    private void flush() {
        if (publisher.hasFresh()) {
            settle();
            publisher.flush();
        }
    }

    private void settle() {
        if (!state.settle()) {
            commit();
        }
    }

    private void commit() {
        publisher.stageMarks();
        checkpointer.take(outlet, publisher.isOpen());
    }

    private Vitals.Phase phase() {
        if (history.hasMore()) {
            return Vitals.Phase.LOADING_HISTORY;
        }
        if (!publisher.isOpen()) {
            return Vitals.Phase.CATCHING_UP;
        }
        return state.backlog().hasEverything() ? Vitals.Phase.REPUBLISHING : Vitals.Phase.RUNNING;
    }
}
