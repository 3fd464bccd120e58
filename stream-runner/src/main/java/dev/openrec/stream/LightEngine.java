package dev.openrec.stream;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.Progress;
import dev.openrec.stores.recall.Outlets;
import dev.openrec.stores.recall.RecallRestore;
import dev.openrec.stores.redis.RedisPass;
import dev.openrec.stores.redis.Takeover;
import dev.openrec.stream.archive.FolderArchive;
import dev.openrec.stream.recall.FolderModels;
import dev.openrec.stream.recall.SetKeeper;
import dev.openrec.stream.run.Context;
import dev.openrec.stream.run.Stores;
import dev.openrec.stream.run.Supervisor;
import dev.openrec.stream.source.KafkaTopics;
import dev.openrec.stream.state.RocksState;
import dev.openrec.stream.state.StateFolder;

/** One consumer, with its state in RocksDB. */
public final class LightEngine implements Engine {
    @Override
    public boolean run(
            StreamRequest request, Context context, StateFolder folder, FolderArchive archive, Supervisor.Stop stop) {
        try (RocksState state = RocksState.open(folder.path(), context.progress())) {
            Stores stores = new Stores(
                    state,
                    archive,
                    () -> new KafkaTopics(request.kafka()),
                    // Only at the start: a folder that adopts Redis later has the last word.
                    () -> request.serving(context.vitals().lastCheckpoint().isEmpty()),
                    request.hbase() == null ? null : () -> requireNonNull(request.rows()),
                    null);
            return request.policy().shape().recall() == null
                    ? new Supervisor(context, stores, stop).run()
                    : runWithRecall(request, context, folder, stores, stop);
        }
    }

    private static boolean runWithRecall(
            StreamRequest request, Context context, StateFolder folder, Stores stores, Supervisor.Stop stop) {
        RedisPass redis =
                new RedisPass(request.redis(), request.origin(), new Takeover(false, false), true, Progress.SILENT);
        try (FolderModels models = new FolderModels(
                        request.data(), folder.path().resolve("recall"), context.clock(), context.progress());
                SetKeeper sets =
                        SetKeeper.start(new RecallRestore(request.data(), new Outlets(redis, null)), context)) {
            Stores.Recall recall = new Stores.Recall(
                    models, request.hbase() == null ? null : () -> requireNonNull(request.listRows()));
            boolean published = new Supervisor(context, stores.with(recall), stop).run();
            if (published && request.policy().untilCaughtUp()) {
                sets.restoreNow();
            }
            return published;
        }
    }
}
