package dev.openrec.runner.standby;

import dev.openrec.core.feature.Catalog;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.runner.state.RocksDbStore;
import dev.openrec.stream.folder.LeasedDataFolder;
import dev.openrec.stream.listener.StreamPlugin;
import dev.openrec.stream.recovery.StateSwitch;
import dev.openrec.stream.runtime.LocalStateFolder;
import dev.openrec.stream.runtime.StandbyState;
import dev.openrec.stream.runtime.StopSignal;
import dev.openrec.stream.runtime.StreamContext;
import java.io.IOException;

/** Makes standby states in a subfolder of the state folder, from where one rename promotes them. */
public record RocksDbStandbyStates(
        RocksDbStore live, LocalStateFolder stateFolder, DataFolder data, StreamPlugin plugin)
        implements StateSwitch.Preparation {
    @Override
    public StandbyState prepare(Catalog catalog, StreamContext background, StopSignal cancelled) throws IOException {
        return stateFolder.makeStandby(folder -> {
            try (RocksDbStore store = RocksDbStore.open(folder, background.progress());
                    LeasedDataFolder history = LeasedDataFolder.forBackgroundWork(data, background.progress())) {
                new StandbyStateLoader(history, plugin, background, cancelled).load(store, catalog);
            }
            return () -> live.replaceWithDatabaseIn(folder);
        });
    }
}
