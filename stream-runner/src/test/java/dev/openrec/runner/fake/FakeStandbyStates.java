package dev.openrec.runner.fake;

import dev.openrec.runner.LightEngineBackends;
import dev.openrec.runner.standby.StandbyStateLoader;
import dev.openrec.stream.fake.FaultInjector;
import dev.openrec.stream.recovery.StateSwitch;
import dev.openrec.stream.runtime.StandbyState;
import dev.openrec.stream.runtime.StreamContext;

/** Makes standby states in memory, on the stream's own thread. */
public final class FakeStandbyStates {
    private FakeStandbyStates() {}

    /** {@code faults} is asked at the boundary "standby", before each state is made. */
    public static StateSwitch stateSwitch(StreamContext context, LightEngineBackends stores, FaultInjector faults) {
        return new StateSwitch(
                context,
                (catalog, background, cancelled) -> {
                    faults.at("standby");
                    FakeStateStore standby = new FakeStateStore(FaultInjector.NONE);
                    new StandbyStateLoader(stores.folder(), stores.plugin(), background, cancelled)
                            .load(standby, catalog);
                    return new StandbyState() {
                        @Override
                        public void promote() {
                            stores.state().clear();
                            stores.state().commit(standby.entries(new byte[0], new byte[] {-1}, Integer.MAX_VALUE));
                            stores.state().awaitDurable();
                        }

                        @Override
                        public void delete() {}
                    };
                },
                Runnable::run);
    }
}
