package dev.openrec.runner.standby;

import dev.openrec.core.feature.Catalog;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.runner.state.RocksDbStore;
import dev.openrec.stream.folder.LeasedDataFolder;
import dev.openrec.stream.listener.StreamPlugin;
import dev.openrec.stream.recovery.CatalogSwitch;
import dev.openrec.stream.runtime.LocalStateFolder;
import dev.openrec.stream.runtime.StopSignal;
import dev.openrec.stream.runtime.StreamContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Makes standby states in a subfolder of the state folder, from where one rename promotes them. */
public record RocksDbStandbyStates(
        RocksDbStore live, LocalStateFolder stateFolder, DataFolder data, StreamPlugin plugin)
        implements CatalogSwitch.Preparation<StandbyState> {
    @Override
    public StandbyState prepare(Catalog catalog, StreamContext background, StopSignal cancelled) throws IOException {
        Path folder = stateFolder.standbyFolder();
        stateFolder.deleteStandby();
        try {
            Files.createDirectories(folder);
            try (RocksDbStore store = RocksDbStore.open(folder, background.progress());
                    LeasedDataFolder history = LeasedDataFolder.forBackgroundWork(data, background.progress())) {
                new StandbyStateLoader(history, plugin, background, cancelled).load(store, catalog);
            }
        } catch (RuntimeException | Error e) {
            stateFolder.deleteStandby();
            throw e;
        }
        return new StandbyState() {
            @Override
            public void promote() {
                live.replaceWithDatabaseIn(folder);
            }

            @Override
            public void close() throws IOException {
                stateFolder.deleteStandby();
            }
        };
    }
}
