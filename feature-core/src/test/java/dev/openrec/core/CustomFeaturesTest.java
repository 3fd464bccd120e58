package dev.openrec.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.core.catalog.CatalogCompiler;
import dev.openrec.core.catalog.ParsedCatalogFile;
import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.CustomEventFields;
import dev.openrec.core.message.Event;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.core.state.AddOrRetract;
import dev.openrec.core.state.EntityFeatureState;
import dev.openrec.testkit.CustomFeatureFixtures;
import dev.openrec.testkit.FeatureRecount;
import dev.openrec.testkit.RandomMessages;
import dev.openrec.testkit.SnapshotAssertions;
import dev.openrec.testkit.TestJson;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CustomFeaturesTest {
    private static final long NOW = 1_790_000_000;
    private static final EntityRef USER = new EntityRef(EntityKind.USER, "u");

    private Catalog catalog;

    @BeforeEach
    void compile() throws Exception {
        CatalogCompiler definitions = new CatalogCompiler(
                ParsedCatalogFile.parse(CustomFeatureFixtures.asVersion(19).bytes()));
        assertThat(definitions.findings()).isEmpty();
        catalog = definitions.catalog();
    }

    @Test
    void bothEnginesGiveTheSameBytesAndTheRecountAgrees() {
        AsOfTime asOf = new AsOfTime.Now(NOW);
        for (long seed = 0; seed < 100; seed++) {
            RandomMessages random = new RandomMessages(seed, NOW, "");
            List<String> messages = random.events(10 + 3 * (int) seed);

            List<String> snapshots = SimpleEngines.folded(catalog, messages, asOf);

            SnapshotAssertions.assertSame(
                    SnapshotAssertions.byEntity(snapshots),
                    FeatureRecount.withAddedFeatures(messages).atClock(NOW),
                    "seed " + seed);
            assertThat(SimpleEngines.streamed(catalog, random.shuffledWithRepeats(messages), asOf))
                    .as("seed %d", seed)
                    .isEqualTo(snapshots);
        }
    }

    @Test
    void theExtremesAreRightAfterEveryRetractionAndLeaveNoTrace() {
        for (long seed = 0; seed < 20; seed++) {
            Random random = new Random(seed);
            CountingCellStore cells = new CountingCellStore();
            EntityFeatureState state = EntityFeatureState.open(catalog, USER, cells);
            List<Integer> live = new ArrayList<>();
            for (int step = 0; step < 400 || !live.isEmpty(); step++) {
                if (live.isEmpty() || (step < 400 && random.nextInt(3) > 0)) {
                    live.add(random.nextInt(seed < 4 ? 150 : 5000));
                    state.apply(click(live.get(live.size() - 1)), AddOrRetract.ADD);
                } else {
                    // At the end, always retract the current extreme, which exposes any misplaced value deeper in the
                    // heap.
                    Integer extreme = seed % 2 == 0 ? Collections.min(live) : Collections.max(live);
                    state.apply(
                            click(live.remove(step < 400 ? random.nextInt(live.size()) : live.indexOf(extreme))),
                            AddOrRetract.RETRACT);
                }
                JsonNode features = TestJson.parse(new String(
                                state.snapshot(new AsOfTime.Now(NOW), TilingPolicy.DEFAULT)
                                        .json(),
                                UTF_8))
                        .path("features");
                assertThat(List.of(
                                features.path("click_price_min").asInt(),
                                features.path("value_max").asInt()))
                        .as("seed %d step %d", seed, step)
                        .isEqualTo(
                                live.isEmpty()
                                        ? List.of(0, 0)
                                        : List.of(Collections.min(live), Collections.max(live) - 75));
            }
            assertThat(cells.values).as("seed %d", seed).isEmpty();
        }
    }

    @Test
    void anExtremeCostsTheLogarithmOfItsValues() {
        CountingCellStore cells = new CountingCellStore();
        EntityFeatureState state = EntityFeatureState.open(catalog, USER, cells);
        int most = 0;
        for (int i = 0; i < 40_000; i++) {
            cells.accesses = 0;
            if (i < 20_000) {
                state.apply(click(i), AddOrRetract.ADD);
            } else {
                state.apply(click(39_999 - i), AddOrRetract.RETRACT);
            }
            most = Math.max(most, cells.accesses);
        }

        assertThat(most).isLessThan(300);
    }

    private static Event click(int price) {
        return new Event(
                "u",
                "i",
                null,
                "s",
                "click",
                NOW,
                BigDecimal.valueOf(price - 75),
                BigDecimal.valueOf(price),
                null,
                null,
                List.of(),
                CustomEventFields.NONE);
    }
}
