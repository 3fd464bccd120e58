package dev.openrec.catalog;

import dev.openrec.catalog.drift.CatalogDefinitionCheck;
import dev.openrec.catalog.drift.CatalogDriftCheckResult;
import dev.openrec.catalog.drift.LoadedCatalog;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.catalog.CatalogCompiler;
import dev.openrec.core.catalog.ParsedCatalogFile;
import dev.openrec.core.custom.CustomFeatureCompiler;
import dev.openrec.core.custom.CustomFeatureDefinitions;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.CatalogStamp;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.FeatureCatalogStore;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.folder.JobWorkspace.WhenBusy;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Switches a data folder's jobs to another catalog. The switch holds the batch jobs' lease, so that no batch job is
 * still running with the old catalog.
 */
public record CatalogActivator(DataFolder data, LoadedCatalog given) {
    /**
     * What the switch changes. If {@code check} has findings, the switch is refused and nothing changes.
     *
     * @param before the stamp of the catalog that was in use
     * @param changed the features that are new, or whose formula has changed
     * @param rebuildsStreamState whether a stream must rebuild its state
     * @param readsAllHistory whether the features change what is stored for each event, so that all of history is read again
     */
    public record Plan(
            CatalogDriftCheckResult check,
            CatalogStamp before,
            CatalogStamp after,
            List<FeatureListingRow> changed,
            List<String> removed,
            boolean rebuildsStreamState,
            boolean readsAllHistory,
            boolean streamIsRunning,
            boolean hasHistory) {
        public boolean isRefused() {
            return !check.findings().isEmpty();
        }
    }

    public Plan plan(Instant now) throws IOException {
        FeatureCatalogStore catalogs = new FeatureCatalogStore(data);
        LoadedCatalog loaded = given.withCurrent(catalogs);
        CatalogStamp before = catalogs.stampInUse();
        // If the old catalog's file is damaged, compare with the built-in catalog, so that it can still be replaced.
        Catalog old = new CustomFeatureCompiler(
                        new CatalogCompiler(catalogs.find(before).orElseGet(ParsedCatalogFile::builtIn)).catalog(),
                        catalogs.findCustomFeatures(before).orElse(CustomFeatureDefinitions.NONE))
                .catalog();
        Catalog next = loaded.compile().catalog();
        Set<FeatureListingRow> rowsBefore = new LinkedHashSet<>(FeatureListingRow.of(old));
        List<FeatureListingRow> rows = FeatureListingRow.of(next);
        Set<String> ids = rows.stream().map(FeatureListingRow::id).collect(Collectors.toSet());
        return new Plan(
                CatalogDefinitionCheck.of(loaded, catalogs),
                before,
                loaded.stamp(),
                rows.stream().filter(row -> !rowsBefore.contains(row)).toList(),
                rowsBefore.stream()
                        .map(FeatureListingRow::id)
                        .filter(id -> !ids.contains(id))
                        .toList(),
                !old.stateLayout().equals(next.stateLayout()),
                !old.projection().layout().equals(next.projection().layout()),
                JobWorkspace.liveStreamLeaseIn(data, now).isPresent(),
                data.history().exists());
    }

    public Plan run(WhenBusy whenBusy, Clock clock, ProgressListener progress) {
        try {
            Plan beforeLock = plan(clock.instant());
            if (beforeLock.isRefused()) {
                return beforeLock;
            }
            try (JobWorkspace workspace = JobWorkspace.openForBatchJob(data, whenBusy, progress)) {
                Plan plan = plan(clock.instant());
                if (!plan.isRefused()) {
                    FeatureCatalogStore catalogs = new FeatureCatalogStore(data);
                    catalogs.use(
                            workspace,
                            plan.after().ofFile(),
                            given.bytes(),
                            given.withCurrent(catalogs).custom().definitions());
                }
                return plan;
            }
        } catch (IOException e) {
            throw OpenrecException.because("Cannot write to " + data.root(), e);
        }
    }
}
