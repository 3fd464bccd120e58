package dev.openrec.catalog;

import dev.openrec.catalog.drift.DefinitionCheck;
import dev.openrec.catalog.drift.GivenCatalog;
import dev.openrec.catalog.drift.Section;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.Progress;
import dev.openrec.core.catalog.CatalogFile;
import dev.openrec.core.catalog.Definitions;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.Stamp;
import dev.openrec.stores.folder.Catalogs;
import dev.openrec.stores.folder.DataFolder;
import dev.openrec.stores.folder.Workspace;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Puts a catalog to use in a data folder. It takes the batch jobs' turn, so none is at work under the old one. */
public record Adoption(DataFolder data, GivenCatalog given) {
    /**
     * What changes. If {@code check} has findings, nothing does.
     *
     * @param before the stamp that was in use
     * @param changed the features that are new, or have another formula
     * @param remakesState whether a stream has to make its state again from history
     */
    public record Plan(
            Section check,
            Stamp before,
            List<FeatureRow> changed,
            List<String> removed,
            boolean remakesState,
            boolean streamIsRunning,
            boolean hasHistory) {
        public boolean isRefused() {
            return !check.findings().isEmpty();
        }
    }

    public Plan plan(Instant now) throws IOException {
        Catalogs catalogs = new Catalogs(data);
        Stamp before = catalogs.stampInUse();
        // This is also how a damaged file of the old catalog is replaced.
        Catalog old = new Definitions(catalogs.find(before).orElseGet(CatalogFile::builtIn)).catalog();
        Catalog next = new Definitions(given.file()).catalog();
        Set<FeatureRow> rowsBefore = new LinkedHashSet<>(FeatureRow.of(old));
        List<FeatureRow> rows = FeatureRow.of(next);
        Set<String> ids = rows.stream().map(FeatureRow::id).collect(Collectors.toSet());
        return new Plan(
                DefinitionCheck.of(given, catalogs),
                before,
                rows.stream().filter(row -> !rowsBefore.contains(row)).toList(),
                rowsBefore.stream()
                        .map(FeatureRow::id)
                        .filter(id -> !ids.contains(id))
                        .toList(),
                !old.layout().equals(next.layout()),
                Workspace.liveStreamIn(data, now).isPresent(),
                data.history().exists());
    }

    public Plan run(boolean waitForTurn, Clock clock, Progress progress) {
        try {
            Plan early = plan(clock.instant());
            if (early.isRefused()) {
                return early;
            }
            Consumer<String> whenBusy = Workspace.batchQueue(data, waitForTurn, progress);
            try (Workspace workspace = Workspace.open(data, Workspace.Job.BATCH, whenBusy, progress)) {
                Plan plan = plan(clock.instant());
                if (!plan.isRefused()) {
                    new Catalogs(data).use(workspace, given.file().stamp(), given.bytes());
                }
                return plan;
            }
        } catch (IOException e) {
            throw OpenrecException.because("Cannot write to " + data.root(), e);
        }
    }
}
