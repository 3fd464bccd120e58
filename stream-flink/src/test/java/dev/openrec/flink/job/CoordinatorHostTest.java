package dev.openrec.flink.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.CatalogStamp;
import dev.openrec.core.feature.EventProjection;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.stream.recovery.RequiredState;
import java.io.File;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CoordinatorHostTest {
    @Test
    void aJobOnAClusterGoesOnAndReportsAProblemWhileItsStateDoesNotSuitTheCatalog(@TempDir File data) {
        CoordinatorHost host = CoordinatorHost.of(TestJobSpecs.of(data, "redis://127.0.0.1:1", TilingPolicy.DEFAULT));
        Catalog next =
                new Catalog(new CatalogStamp(19, "next"), BuiltInFeatures.CATALOG.features(), EventProjection.NONE);

        assertThat(host.advanceStateSwitch(Optional.of(new RequiredState(next, 0))))
                .isFalse();
        assertThat(host.context().metrics().problems())
                .singleElement()
                .asString()
                .contains("catalog 19", "submit the job again");

        host.advanceStateSwitch(Optional.empty());
        assertThat(host.context().metrics().problems()).isEmpty();
    }
}
