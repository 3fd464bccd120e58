package dev.openrec.runner;

import dev.openrec.runner.input.HistoryLoader;
import dev.openrec.runner.publish.LightBatchingSink;
import dev.openrec.runner.publish.LightPublisher;
import dev.openrec.runner.state.StateCommitMetadata;
import dev.openrec.runner.state.StreamState;
import dev.openrec.serving.hbase.EntityRowStore;
import dev.openrec.serving.redis.CommitMarker;
import dev.openrec.serving.redis.ServingStore;
import dev.openrec.stream.folder.StreamCheckpoint;
import dev.openrec.stream.folder.StreamDataFolder;
import dev.openrec.stream.folder.UnreadHistory;
import dev.openrec.stream.kafka.OffsetTrackingConsumer;
import dev.openrec.stream.kafka.PartitionOffset;
import dev.openrec.stream.kafka.PartitionOffsets;
import dev.openrec.stream.kafka.TopicClient;
import dev.openrec.stream.listener.StreamListener;
import dev.openrec.stream.listener.StreamPlugin;
import dev.openrec.stream.recovery.RepublishCheck;
import dev.openrec.stream.recovery.SnapshotOverwriteCheck;
import dev.openrec.stream.recovery.StartupChecks;
import dev.openrec.stream.recovery.StartupChecks.StateAhead;
import dev.openrec.stream.runtime.StreamContext;
import dev.openrec.stream.runtime.StreamOptions;
import dev.openrec.stream.state.DurableKeyValueStore;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The checks and choices that begin a session. It writes nothing until all checks have passed. */
record LightEngineStartup(
        StreamContext context,
        StreamDataFolder folder,
        TopicClient topics,
        ServingStore serving,
        @Nullable EntityRowStore rows,
        StreamPlugin plugin) {
    LightEngineLoop start(DurableKeyValueStore durable) {
        StreamOptions options = context.policy();
        StreamState state = open(durable);
        Optional<StreamCheckpoint> checkpoint = folder.checkpoint();
        Optional<Instant> mark = folder.durableWatermark();
        StartupChecks recovery = new StartupChecks(
                context, folder, serving, context.metrics().lastCheckpoint().isEmpty(), durable.toString());
        StreamDataFolder.ListedHistory listing = recovery.listHistory(state.files());
        List<PartitionOffset> read =
                state.lastCommit().map(StateCommitMetadata::positions).orElse(List.of());
        Optional<StateAhead> ahead = recovery.whyStateIsAheadOf(listing, state.files())
                .or(() -> checkpoint
                        .filter(last -> PartitionOffsets.isAhead(read, last.positions()))
                        .map(last -> StateAhead.FOLDER_RESTORED));
        SnapshotOverwriteCheck.checkNoSnapshotWouldShrink(options, serving, checkpoint, folder, listing.files());
        List<PartitionOffset> kept = StartupChecks.positionsNeeded(
                checkpoint.orElse(StreamCheckpoint.NONE).positions(), ahead, topics);
        OffsetTrackingConsumer consumer = new OffsetTrackingConsumer(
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
        Optional<StateCommitMetadata> bookmark = state.lastCommit();
        if (options.untilCaughtUp()) {
            consumer.stopAtEndOffsets();
        }
        serving.claim();
        recovery.noteHistoryInRedis(listing);
        Optional<CommitMarker> receipt = serving.readCommitMarker();
        RepublishCheck republishCheck =
                new RepublishCheck(context, receipt, bookmark.map(StateCommitMetadata::receiptRevision));
        republishCheck.createTables(rows);

        boolean republish = consumer.hasAcceptedLoss() || republishCheck.isNeededUnder(state.catalog());
        CommitMarker start = CommitMarker.of(
                republishCheck.lastRevision(mark), !republish, options.servingSettings(state.catalog()));
        HistoryLoader files = new HistoryLoader(
                context, state, new UnreadHistory(folder, state.files(), listing.files(), context.progress()));
        LightBatchingSink sink = new LightBatchingSink(context, folder, files, serving, rows, start);
        LightPublisher publisher = new LightPublisher(state, sink, context.clock());
        StreamListener listener = state.attachListener(plugin, sink::writeNow);
        return new LightEngineLoop(
                context,
                folder,
                state,
                consumer,
                files,
                publisher,
                listener,
                sink,
                serving,
                new LightEngineCheckpointer(
                        context, folder, topics, state, consumer, checkpoint.orElse(StreamCheckpoint.NONE)));
    }

    private StreamState open(DurableKeyValueStore durable) {
        return StreamState.open(
                durable,
                context.policy().stateSettings(),
                plugin.stateLayout(),
                folder.catalog(),
                context.clock().instant(),
                context.progress());
    }
}
