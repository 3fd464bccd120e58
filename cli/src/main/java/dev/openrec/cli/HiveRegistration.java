package dev.openrec.cli;

import dev.openrec.catalog.hive.HiveHistory;
import dev.openrec.catalog.hive.Registrar;
import dev.openrec.core.Progress;
import dev.openrec.flink.job.NewFiles;
import dev.openrec.stores.history.HistoryFile;
import java.util.List;

/** Has a Flink job manager register new days, as the stream's own process otherwise does. */
record HiveRegistration(HiveHistory tables) implements NewFiles {
    @Override
    public Listener listen(Progress progress) {
        Registrar registrar = Registrar.start(tables, progress, () -> true);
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
