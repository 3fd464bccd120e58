package dev.openrec.stream.run;

import static java.util.Objects.requireNonNull;

import dev.openrec.stores.hbase.ListRows;
import dev.openrec.stores.hbase.RowStore;
import dev.openrec.stores.redis.Receipt;
import dev.openrec.stores.redis.ServingStore;
import dev.openrec.stream.archive.Archive;
import dev.openrec.stream.archive.Checkpoint;
import dev.openrec.stream.archive.Unread;
import dev.openrec.stream.run.RecoveryCheck.StateAhead;
import dev.openrec.stream.source.Intake;
import dev.openrec.stream.source.Position;
import dev.openrec.stream.source.Positions;
import dev.openrec.stream.source.Topics;
import dev.openrec.stream.state.Bookmark;
import dev.openrec.stream.state.KeyValues;
import dev.openrec.stream.state.RecallState;
import dev.openrec.stream.state.StreamState;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The checks and choices that begin a session. It writes nothing until all checks have passed. */
record Start(
        Context context,
        Archive archive,
        Topics topics,
        ServingStore serving,
        @Nullable RowStore rows,
        @Nullable Models models,
        @Nullable ListRows listRows) {
    Session session(KeyValues durable) {
        Policy policy = context.policy();
        StreamState state = open(durable);
        Optional<Checkpoint> checkpoint = archive.checkpoint();
        Optional<Instant> mark = archive.mark();
        RecoveryCheck recovery = new RecoveryCheck(
                context, archive, serving, context.vitals().lastCheckpoint().isEmpty(), durable.toString());
        Archive.Listing listing = recovery.listHistory(state.files());
        List<Position> read = state.bookmark().map(Bookmark::positions).orElse(List.of());
        Optional<StateAhead> ahead = recovery.whyStateIsAheadOf(listing, state.files())
                .or(() -> checkpoint
                        .filter(last -> Positions.isAhead(read, last.positions()))
                        .map(last -> StateAhead.FOLDER_RESTORED));
        Safeguards.checkNoSnapshotWouldShrink(policy, serving, checkpoint, archive, listing.files());
        List<Position> kept =
                RecoveryCheck.positionsNeeded(checkpoint.orElse(Checkpoint.NONE).positions(), ahead, topics);
        Intake intake = new Intake(
                topics, ahead.isEmpty() ? read : List.of(), kept, recovery.acceptsLoss(), context.progress());
        if (ahead.isPresent()) {
            context.progress()
                    .note("The state " + ahead.get().description() + ", so it is made again from history and Kafka.");
            durable.clear();
            state = open(durable);
            // Every file is about to be read, so the contents of all are checked now.
            listing = recovery.listHistory(state.files());
            state.files().setFolderVersion(listing.folderVersion());
        }
        Optional<Bookmark> bookmark = state.bookmark();
        if (policy.untilCaughtUp()) {
            intake.stopAtEndOffsets();
        }
        serving.claim();
        recovery.noteHistoryInRedis(listing);
        Optional<Receipt> receipt = serving.receipt();
        Republishing republishing = new Republishing(context, receipt, bookmark.map(Bookmark::receiptRevision));
        republishing.createTables(rows);
        if (listRows != null) {
            listRows.createIfMissing();
        }
        if (intake.lostRecords() || republishing.isNeededUnder(state.catalog())) {
            state.backlog().addEverything();
        }
        long lastRevision = republishing.lastRevision(mark);
        HistoryIntake files = new HistoryIntake(
                context, state, new Unread(archive, state.files(), listing.files(), context.progress()));
        Outlet outlet = new Outlet(context, archive, state, files, serving, rows, lastRevision);
        Publisher publisher = new Publisher(state.backlog(), state.expiring(), outlet, context.clock());
        RecallState recall = state.recall();
        Lists lists = recall == null
                ? Lists.NONE
                : new ListPublisher(context, recall, requireNonNull(models), outlet, listRows);
        return new Session(
                context,
                archive,
                state,
                intake,
                files,
                publisher,
                lists,
                outlet,
                serving,
                new Checkpointer(context, archive, topics, state, intake, checkpoint.orElse(Checkpoint.NONE)));
    }

    private StreamState open(KeyValues durable) {
        return StreamState.open(
                durable,
                context.policy().shape(),
                archive.catalog(),
                context.clock().instant(),
                context.progress());
    }
}
