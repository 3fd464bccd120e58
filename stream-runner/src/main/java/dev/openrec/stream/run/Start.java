package dev.openrec.stream.run;

import static java.util.Objects.requireNonNull;

import dev.openrec.stores.hbase.ListRows;
import dev.openrec.stores.hbase.RowStore;
import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stores.redis.Receipt;
import dev.openrec.stores.redis.ServingStore;
import dev.openrec.stream.archive.Archive;
import dev.openrec.stream.archive.Checkpoint;
import dev.openrec.stream.archive.Unread;
import dev.openrec.stream.source.Intake;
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
        StreamState state = StreamState.open(
                durable, policy.shape(), archive.catalog(), context.clock().instant(), context.progress());
        Optional<Bookmark> bookmark = state.bookmark();
        Optional<Checkpoint> checkpoint = archive.checkpoint();
        Optional<Instant> mark = archive.mark();
        List<HistoryFile> history = archive.allFiles();

        Safeguards.checkStateIsOf(archive, history, state.files(), durable.toString(), context.progress());
        Safeguards.checkNoSnapshotWouldShrink(policy, serving, checkpoint, archive, history);
        Intake intake = new Intake(
                topics,
                bookmark.map(Bookmark::positions).orElse(List.of()),
                checkpoint.orElse(Checkpoint.NONE).positions(),
                policy.acceptLoss(),
                context.progress());
        if (policy.untilCaughtUp()) {
            intake.stopAtEndOffsets();
        }
        serving.claim();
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
        HistoryIntake files =
                new HistoryIntake(context, state, new Unread(archive, state.files(), history, context.progress()));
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
}
