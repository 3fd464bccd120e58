package dev.openrec.catalog;

import dev.openrec.catalog.drift.LoadedCatalog;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.catalog.CatalogCompiler;
import dev.openrec.core.catalog.DriftFinding;
import dev.openrec.core.catalog.FormulaFormatter;
import dev.openrec.core.catalog.RankEngineRefreshRules;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.Feature;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A feature as it is listed.
 *
 * @param window {@code lifetime}, or each span that it reads
 * @param refreshed whether rank-engine moves it forward with its own clock
 */
public record FeatureListingRow(
        String entity, String name, String type, String window, String formula, boolean refreshed) {
    public static List<FeatureListingRow> of(Catalog catalog) {
        return Stream.of(EntityKind.values())
                .flatMap(kind -> catalog.featuresOf(kind).all().stream().map(feature -> of(kind, feature)))
                .toList();
    }

    /** Fails if openrec cannot compute them all. */
    public static List<FeatureListingRow> of(LoadedCatalog given) {
        CatalogCompiler definitions = new CatalogCompiler(given.file());
        if (!definitions.findings().isEmpty()) {
            DriftFinding first = definitions.findings().get(0);
            throw new OpenrecException("Cannot list " + given + ". " + first.subject() + ": " + first.detail()
                    + ". 'openrec catalog --check' gives every finding.");
        }
        return of(definitions.catalog());
    }

    public String id() {
        return entity + "." + name;
    }

    private static FeatureListingRow of(EntityKind kind, Feature feature) {
        return new FeatureListingRow(
                kind.toString(),
                feature.name(),
                feature instanceof Feature.Numeric ? "float64" : "string",
                feature.windows().isEmpty()
                        ? "lifetime"
                        : feature.windows().stream().map(FormulaFormatter::of).collect(Collectors.joining(", ")),
                FormulaFormatter.of(feature, kind),
                RankEngineRefreshRules.refreshes(feature.name()));
    }
}
