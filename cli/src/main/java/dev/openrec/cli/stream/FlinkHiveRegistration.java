package dev.openrec.cli.stream;

import dev.openrec.catalog.hive.HiveHistoryTables;
import dev.openrec.catalog.hive.HivePartitionRegistrar;
import dev.openrec.core.ProgressListener;
import dev.openrec.flink.job.HistoryFileListenerFactory;
import dev.openrec.history.log.HistoryFile;
import java.util.List;

/** Registers history's new days in Hive from a Flink cluster's job manager, where no openrec command is running. */
record FlinkHiveRegistration(HiveHistoryTables tables) implements HistoryFileListenerFactory {
    @Override
    public Listener create(ProgressListener progress) {
        HivePartitionRegistrar registrar = HivePartitionRegistrar.start(tables, progress, () -> true);
        return new Listener() {
            @Override
            public void accept(List<HistoryFile> written) {
                registrar.offer(written);
            }

            @Override
            public void close() {
                registrar.close();
            }
        };
    }
}
