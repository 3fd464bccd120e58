package dev.openrec.stream;

import static java.util.Objects.requireNonNull;

import dev.openrec.stream.archive.FolderArchive;
import dev.openrec.stream.recall.FolderModels;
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
        try (RocksState state = RocksState.open(folder.path(), context.progress());
                FolderModels models = request.policy().shape().recall() == null
                        ? null
                        : new FolderModels(
                                request.data(), folder.path().resolve("recall"), context.clock(), context.progress())) {
            Stores stores = new Stores(
                    state,
                    archive,
                    () -> new KafkaTopics(request.kafka()),
                    // Only at the start: a folder that adopts Redis later has the last word.
                    () -> request.serving(context.vitals().lastCheckpoint().isEmpty()),
                    request.hbase() == null ? null : () -> requireNonNull(request.rows()),
                    models == null
                            ? null
                            : new Stores.Recall(
                                    models, request.hbase() == null ? null : () -> requireNonNull(request.listRows())));
            return new Supervisor(context, stores, stop).run();
        }
    }
}
