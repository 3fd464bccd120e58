package dev.openrec.flink.source;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.core.Progress;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.Stamp;
import dev.openrec.flink.job.CatalogChanged;
import dev.openrec.flink.job.Host;
import dev.openrec.flink.job.JobSpec;
import dev.openrec.flink.job.UnfitState;
import dev.openrec.flink.job.Urgency;
import dev.openrec.flink.serve.Group;
import dev.openrec.stores.hbase.RowStore;
import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stores.redis.Receipt;
import dev.openrec.stores.redis.RedisServingStore;
import dev.openrec.stream.StreamRequest;
import dev.openrec.stream.archive.Archive;
import dev.openrec.stream.archive.Checkpoint;
import dev.openrec.stream.archive.Unread;
import dev.openrec.stream.run.Context;
import dev.openrec.stream.run.GroupOffsets;
import dev.openrec.stream.run.Policy;
import dev.openrec.stream.run.RecoveryCheck;
import dev.openrec.stream.run.Republishing;
import dev.openrec.stream.run.Safeguards;
import dev.openrec.stream.run.Timer;
import dev.openrec.stream.run.Vitals;
import dev.openrec.stream.source.Intake;
import dev.openrec.stream.source.KafkaTopics;
import dev.openrec.stream.source.Position;
import dev.openrec.stream.source.Topics;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the coordinator does for one crew. The first round is every history file that the state lacks and then the topics up to
 * their end offsets, and nothing is published before it ends; so Redis never goes back, whoever wrote it last. New history
 * files and each batch job begin another round.
 */
final class CrewSession implements AutoCloseable {
    private static final Duration LOOK_AT_REDIS = Duration.ofMillis(200);

    private final JobSpec spec;
    private final Host host;
    private final Context context;
    private final Crew crew;
    private final Connections stores;
    private final RecoveryCheck recovery;
    private final Stamp stamp;
    private final Unread unread;
    private final Committer committer;
    private final Map<Integer, Unread.Part> beingRead = new HashMap<>();
    private final Map<Integer, Long> lags = new HashMap<>();
    private final Map<Integer, List<String>> kafkaProblems = new HashMap<>();
    private final Timer sinceStart;
    private final Timer sinceRedisSeen;
    private final Timer sinceStoresSeen;
    private final Timer sinceHistorySeen;
    private final long lagAtStart;
    private boolean reading;
    private int atGoal;
    private long round;
    private long ended;
    private long published;
    private boolean halted;
    private boolean finished;
    private @Nullable OpenrecException failure;

    private record Connections(Topics topics, RedisServingStore serving) implements AutoCloseable {
        static Connections open(StreamRequest request, boolean mayAdopt) {
            Topics topics = new KafkaTopics(request.kafka());
            try {
                return new Connections(topics, request.serving(mayAdopt));
            } catch (RuntimeException e) {
                topics.close();
                throw e;
            }
        }

        @Override
        public void close() {
            try (topics) {
                serving.close();
            }
        }
    }

    /** It writes nothing until all checks have passed. */
    private CrewSession(JobSpec spec, Host host, Crew crew, Connections stores) {
        this.spec = spec;
        this.host = host;
        this.context = host.context();
        this.crew = crew;
        this.stores = stores;
        sinceStart = new Timer(context.clock());
        sinceRedisSeen = new Timer(context.clock());
        sinceStoresSeen = new Timer(context.clock());
        sinceHistorySeen = new Timer(context.clock());

        Policy policy = context.policy();
        Archive archive = host.archive();
        Memory memory = crew.restored();
        Catalog catalog = spec.catalog();
        stamp = catalog.stamp();
        String batchJob = stores.serving().lastBatchJob();
        Optional<Checkpoint> checkpoint = archive.checkpoint();
        List<Position> kept = checkpoint.orElse(Checkpoint.NONE).positions();
        recovery =
                new RecoveryCheck(context, archive, stores.serving(), isFirstStart(spec, host, crew), host.stateName());
        Archive.Listing listing = recovery.listHistory(crew.files());
        List<HistoryFile> history = listing.files();
        Optional<RecoveryCheck.StateAhead> ahead = recovery.whyStateIsAheadOf(listing, crew.files());
        Safeguards.checkNoSnapshotWouldShrink(policy, stores.serving(), checkpoint, archive, history);
        Intake intake;
        // A connection of its own loads the classes for closing one, which Flink takes away as soon as a job has ended.
        try (Topics topics = new KafkaTopics(spec.request().kafka())) {
            // The readers tell of any loss that is accepted.
            intake = new Intake(
                    topics,
                    memory.reading() ? kept : List.of(),
                    RecoveryCheck.positionsNeeded(kept, ahead, topics),
                    recovery.acceptsLoss(),
                    Progress.SILENT);
        }
        if (ahead.isPresent()) {
            throw new UnfitState(ahead.get().description());
        }
        lagAtStart = intake.lag();

        stores.serving().claim();
        recovery.noteHistoryInRedis(listing);
        Optional<Receipt> found = stores.serving().receipt();
        Republishing republishing = new Republishing(
                context, found, Optional.of(memory.receiptRevision()).filter(revision -> revision > 0));
        try (RowStore rows = spec.request().rows()) {
            republishing.createTables(rows);
        }
        boolean everything = intake.lostRecords() || republishing.isNeededUnder(catalog) || !memory.complete();
        long lastRound = found.map(Receipt::gate).map(Receipt.Gate::round).orElse(0L);
        round = Math.max(
                Math.max(republishing.lastRevision(archive.mark()), lastRound) + 1,
                context.clock().millis());
        unread = new Unread(archive, crew.files(), history, context.progress());
        committer = new Committer(
                spec,
                host,
                crew,
                stores.serving(),
                new GroupOffsets(stores.topics()::commit, context.progress()),
                checkpoint.orElse(Checkpoint.NONE),
                Receipt.of(round, !everything, policy.servingSettings(catalog))
                        .behind(new Receipt.Gate(round, batchJob)));
    }

    static CrewSession start(JobSpec spec, Host host, Crew crew) {
        if (!crew.restored().layout().equals(spec.layout())) {
            throw new UnfitState();
        }
        host.archive().holdLease();
        // Only at the start: a folder that adopts Redis later has the last word.
        Connections stores = Connections.open(spec.request(), isFirstStart(spec, host, crew));
        try {
            CrewSession session = new CrewSession(spec, host, crew, stores);
            session.committer.begin();
            return session;
        } catch (RuntimeException e) {
            stores.close();
            throw e;
        }
    }

    /** Checks both the state and the vitals, since a cluster loses the vitals at a failover and the embedded job may drop its state. */
    private static boolean isFirstStart(JobSpec spec, Host host, Crew crew) {
        return !crew.restored().run().equals(spec.run())
                && host.context().vitals().lastCheckpoint().isEmpty();
    }

    /** Does a little of whatever there is to do. */
    void step(Duration wait) throws InterruptedException {
        for (Crew.Signal signal = crew.next(wait); signal != null; signal = crew.next(Duration.ZERO)) {
            take(signal);
        }
        Committer.Outcome outcome = committer.commitWhatIsComplete();
        if (crew.isDisbanded() || finished) {
            return;
        }
        if (outcome == Committer.Outcome.ALL_REMEMBERED
                || (outcome == Committer.Outcome.ALL_COMMITTED && failure != null)) {
            finish();
        } else if (outcome != Committer.Outcome.NOTHING_TO_COMMIT && halted) {
            host.askForCheckpoint();
        } else if (outcome != Committer.Outcome.NOTHING_TO_COMMIT && isUnderWay()) {
            host.outages().resume();
        }
        if (!halted) {
            lookAround();
            giveOrders();
        }
        context.vitals()
                .beat(
                        context.clock().instant(),
                        phase(),
                        lags.size() < crew.size()
                                ? lagAtStart
                                : lags.values().stream()
                                        .mapToLong(Long::longValue)
                                        .sum());
    }

    @Override
    public void close() {
        stores.close();
    }

    /** Not where the fault that stopped the job may yet be met again, if that would make it try for ever. */
    private boolean isUnderWay() {
        return sinceStart.hasPassed(Policy.CHECKPOINT_INTERVAL)
                && (ended == 0 || context.policy().patience() == null);
    }

    private void take(Crew.Signal signal) {
        committer.take(signal);
        if (!(signal instanceof Crew.Reported reported)) {
            return;
        }
        Report report = reported.report();
        if (report instanceof Report.FileRead read) {
            Unread.Part part = requireNonNull(beingRead.remove(reported.reader()));
            if (read.failure() == null) {
                unread.done(part);
            } else {
                unread.failed(part, new OutageException(read.failure()));
            }
        } else if (report instanceof Report.AtGoal) {
            atGoal++;
        } else if (report instanceof Report.Lag lag) {
            lags.put(reported.reader(), lag.records());
            kafkaProblems.put(reported.reader(), lag.problems());
            context.report(
                    Vitals.Store.KAFKA,
                    kafkaProblems.values().stream().flatMap(List::stream).toList());
        } else if (report instanceof Report.AtBarrier at && at.history() != null) {
            lags.put(reported.reader(), at.lag());
        } else if (report instanceof Report.KafkaFailed failed) {
            halt(failed.exception());
        }
    }

    private void lookAround() {
        if (sinceStoresSeen.every(Policy.LOOK_AT_STORES)) {
            host.archive().holdLease();
            stores.serving().checkIntact();
            context.report(Vitals.Store.REDIS, stores.serving().problems());
            Stamp inUse = host.archive().catalog().stamp();
            if (!inUse.equals(stamp)) {
                throw new CatalogChanged(inUse);
            }
        }
        if (!unread.isEmpty()) {
            return;
        }
        if (sinceRedisSeen.every(LOOK_AT_REDIS)) {
            lookAtRedis();
        }
        if (ended > 0
                && unread.isEmpty()
                && !context.policy().untilCaughtUp()
                && sinceHistorySeen.every(Policy.LOOK_AT_HISTORY)) {
            stores.serving().noteNewestImport(unread.lookForRecentFiles());
            context.report(Vitals.Store.HISTORY, host.archive().problems());
            round += unread.isEmpty() ? 0 : 1;
        }
    }

    private void lookAtRedis() {
        String batchJob = stores.serving().batchJob();
        if (!batchJob.equals(committer.gate().batchJob())) {
            // The job listed history before it left its token, so this listing has all that it may publish.
            unread.lookForFiles();
            committer.moveGate(new Receipt.Gate(++round, batchJob));
        } else if (published < ended && stores.serving().havePublished(Group.namesIn(spec), ended)) {
            published = ended;
            crew.noteComplete();
            host.outages().resume();
        }
    }

    private void giveOrders() {
        if (host.isStopAsked() || (context.policy().untilCaughtUp() && published == round)) {
            halt(null);
            return;
        }
        Urgency urgency = ended == 0 && committer.owesEverything() ? Urgency.WITH_EVERYTHING : Urgency.AFTER_ROUND;
        for (int reader = 0; reader < crew.size(); reader++) {
            Unread.Part part =
                    beingRead.containsKey(reader) ? null : unread.next().orElse(null);
            if (part != null) {
                beingRead.put(reader, part);
                crew.order(reader, new Order.ReadFile(part.opener(), part.name(), urgency));
            }
        }
        if (unread.isEmpty() && !reading) {
            reading = true;
            crew.orderAll(new Order.ReadTopics(
                    committer.positions(), !crew.restored().reading(), recovery.acceptsLoss(), urgency));
        } else if (unread.isEmpty() && atGoal == crew.size() && ended < round) {
            ended = round;
            crew.orderAll(new Order.EndRound(round));
        }
    }

    /** What has been read is committed before the job ends, or fails for the reason given. */
    private void halt(@Nullable OpenrecException reason) {
        if (!halted) {
            halted = true;
            failure = reason;
            crew.orderAll(new Order.Halt());
            host.askForCheckpoint();
        }
    }

    private void finish() {
        if (failure != null) {
            throw failure;
        }
        finished = true;
        host.outages().resume();
        if (!host.finish(ended == round && stores.serving().havePublished(Group.namesIn(spec), round))) {
            crew.orderAll(new Order.Finish());
        }
    }

    private Vitals.Phase phase() {
        if (!unread.isEmpty()) {
            return Vitals.Phase.LOADING_HISTORY;
        }
        if (ended == 0) {
            return Vitals.Phase.CATCHING_UP;
        }
        return published == 0 && committer.owesEverything() ? Vitals.Phase.REPUBLISHING : Vitals.Phase.RUNNING;
    }
}
