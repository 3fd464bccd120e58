package dev.openrec.stream.run;

import dev.openrec.core.feature.Catalog;
import dev.openrec.stores.hbase.RowStore;
import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stores.redis.Receipt;
import dev.openrec.stores.redis.ServingStore;
import dev.openrec.stream.archive.Archive;
import dev.openrec.stream.archive.Checkpoint;
import dev.openrec.stream.source.Intake;
import dev.openrec.stream.source.Topics;
import dev.openrec.stream.state.Bookmark;
import dev.openrec.stream.state.KeyValues;
import dev.openrec.stream.state.StreamState;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The checks and choices that begin a session. It writes nothing until all checks have passed. */
record Start(
        Context context,
        Archive archive,
        Topics topics,
        ServingStore serving,
        @Nullable RowStore rows) {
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
        if (rows != null && rows.createMissingTables() && bookmark.isPresent()) {
            context.progress()
                    .note("HBase lacked a table, which has been created. 'openrec rebuild' puts its old rows back.");
        }

        if (bookmark.isEmpty() || intake.lostRecords()) {
            state.backlog().addEverything();
        } else {
            reasonToRepublish(bookmark.get(), receipt, state.catalog()).ifPresent(reason -> {
                context.progress().note("Publishing everything again: " + reason + ".");
                state.backlog().addEverything();
            });
        }
        long lastRevision = LongStream.of(
                        receipt.map(Receipt::revision).orElse(0L),
                        bookmark.map(Bookmark::receiptRevision).orElse(0L),
                        mark.map(Instant::toEpochMilli).orElse(0L))
                .max()
                .orElseThrow();
        HistoryIntake files = new HistoryIntake(context, archive, state, history);
        Outlet outlet = new Outlet(context, archive, state, files, serving, rows, lastRevision);
        Publisher publisher = new Publisher(state.backlog(), state.expiring(), outlet, context.clock());
        return new Session(
                context,
                archive,
                state,
                intake,
                files,
                publisher,
                outlet,
                new Checkpointer(context, archive, topics, state, intake, checkpoint.orElse(Checkpoint.NONE)));
    }

    private Optional<String> reasonToRepublish(Bookmark bookmark, Optional<Receipt> found, Catalog catalog) {
        if (found.isEmpty()) {
            return Optional.of("Redis has been flushed, or is new to this data folder");
        }
        Receipt receipt = found.get();
        if (receipt.revision() < bookmark.receiptRevision()) {
            return Optional.of("Redis has been restored from an old dump");
        }
        if (!receipt.settings().equals(context.policy().servingSettings(catalog))) {
            return Optional.of("the catalog, snapshot.max-buckets or redis.new.max-items has changed");
        }
        return receipt.complete() ? Optional.empty() : Optional.of("the last full publish was cut short");
    }
}
