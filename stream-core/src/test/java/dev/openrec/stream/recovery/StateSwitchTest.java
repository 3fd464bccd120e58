package dev.openrec.stream.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.CatalogStamp;
import dev.openrec.core.feature.EventProjection;
import dev.openrec.stream.fake.FakeDataFolder;
import dev.openrec.stream.runtime.StandbyState;
import dev.openrec.stream.runtime.StopSignal;
import dev.openrec.stream.runtime.StreamContext;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class StateSwitchTest {
    private static final Catalog WITH_LAYOUT_A = BuiltInFeatures.CATALOG;
    private static final Catalog WITH_LAYOUT_B = FakeDataFolder.CATALOG_WITH_ANOTHER_LAYOUT;

    private final RecoveryFixture stores = new RecoveryFixture(false, null);
    private final Deque<Runnable> backgroundTasks = new ArrayDeque<>();
    private final List<String> work = new ArrayList<>();
    private int failuresLeft;
    private final StateSwitch stateSwitch = new StateSwitch(stores.context, this::prepare, backgroundTasks::add);

    @Test
    void theStateIsReadyOnlyOnceTheBackgroundWorkHasEndedAndSuitsAnyCatalogOfItsLayout() {
        Catalog restamped =
                new Catalog(new CatalogStamp(21, "restamped"), WITH_LAYOUT_B.features(), EventProjection.NONE);
        assertThat(stateSwitch.advance(stateFor(WITH_LAYOUT_B, 0))).isFalse();
        promoteWhileUsing(WITH_LAYOUT_B);

        runBackgroundTasks();

        assertThat(stateSwitch.advance(stateFor(restamped, 0))).isTrue();
        promoteWhileUsing(WITH_LAYOUT_A);
        assertThat(work).containsExactly("made 20");
        promoteWhileUsing(restamped);
        assertThat(work).containsExactly("made 20", "promoted 20", "deleted 20");
    }

    @Test
    void workForACatalogThatIsNoLongerAwaitedIsCancelledAndDeletedBeforeOtherWorkBegins() {
        stateSwitch.advance(stateFor(WITH_LAYOUT_B, 0));
        stateSwitch.advance(stateFor(WITH_LAYOUT_A, 0));
        runBackgroundTasks();
        assertThat(stateSwitch.advance(Optional.empty())).isFalse();
        runBackgroundTasks();

        assertThat(work).containsExactly("cancelled 20", "deleted 20", "made 18", "deleted 18");
    }

    @Test
    void aFailureIsAProblemUntilALaterTryHasSucceeded() {
        failuresLeft = 1;
        stateSwitch.advance(stateFor(WITH_LAYOUT_B, 0));
        runBackgroundTasks();

        assertThat(stateSwitch.advance(stateFor(WITH_LAYOUT_B, 0))).isFalse();
        assertThat(stateSwitch.advance(stateFor(WITH_LAYOUT_B, 0))).isFalse();
        assertThat(backgroundTasks).isEmpty();
        assertThat(stores.context.metrics().problems())
                .singleElement()
                .asString()
                .contains("catalog 20", "disk is full", "try again");

        stores.clock.advance(Duration.ofMinutes(1));
        stateSwitch.advance(stateFor(WITH_LAYOUT_B, 0));
        runBackgroundTasks();
        promoteWhileUsing(WITH_LAYOUT_B);
        assertThat(work).contains("promoted 20");
        assertThat(stores.context.metrics().problems()).isEmpty();
    }

    @Test
    void aPromotedStateIsServedEvenIfTheUserGoesBackBeforeTheNextAttemptHasBegun() {
        new ServedCatalog(stores.folder, WITH_LAYOUT_A).record();
        stateSwitch.advance(stateFor(WITH_LAYOUT_B, 0));
        runBackgroundTasks();
        promoteWhileUsing(WITH_LAYOUT_B);

        stores.folder.use(WITH_LAYOUT_A);

        assertThat(ServedCatalog.choose(stores.folder, WITH_LAYOUT_B::equals)).isEqualTo(WITH_LAYOUT_B);
        ServedCatalog served = new ServedCatalog(stores.folder, WITH_LAYOUT_B);
        served.record();
        assertThat(served.awaited()).contains(WITH_LAYOUT_A);
    }

    @Test
    void aRemovalCancelsTheWorkThatBeganBeforeIt() {
        stateSwitch.advance(stateFor(WITH_LAYOUT_B, 0));
        runBackgroundTasks();

        assertThat(stateSwitch.advance(stateFor(WITH_LAYOUT_B, 1))).isFalse();
        runBackgroundTasks();

        assertThat(work).containsExactly("made 20", "deleted 20", "made 20");
        assertThat(stateSwitch.advance(stateFor(WITH_LAYOUT_B, 1))).isTrue();
    }

    @Test
    void afterARemovalAFailureEndsTheAttemptWithoutAStandbyState() {
        failuresLeft = 1;
        stateSwitch.advance(stateFor(WITH_LAYOUT_A, 1));
        runBackgroundTasks();

        assertThat(stateSwitch.advance(stateFor(WITH_LAYOUT_A, 1))).isTrue();
        promoteWhileUsing(WITH_LAYOUT_A);

        assertThat(work).isEmpty();
        assertThat(stores.log.messages).last().asString().contains("disk is full", "pauses");
        assertThat(stores.context.metrics().problems()).isEmpty();
    }

    private static Optional<RequiredState> stateFor(Catalog catalog, long removal) {
        return Optional.of(new RequiredState(catalog, removal));
    }

    private void promoteWhileUsing(Catalog catalog) {
        stores.folder.use(catalog);
        stateSwitch.promoteIfReady(stores.folder);
    }

    private StandbyState prepare(Catalog catalog, StreamContext background, StopSignal cancelled) throws IOException {
        if (failuresLeft-- > 0) {
            throw new IOException("the disk is full");
        }
        work.add((cancelled.await(Duration.ZERO) ? "cancelled " : "made ") + catalog.version());
        return new StandbyState() {
            @Override
            public void promote() {
                work.add("promoted " + catalog.version());
            }

            @Override
            public void delete() {
                work.add("deleted " + catalog.version());
            }
        };
    }

    private void runBackgroundTasks() {
        while (!backgroundTasks.isEmpty()) {
            backgroundTasks.remove().run();
        }
    }
}
