package dev.openrec.catalog;

import dev.openrec.catalog.drift.LoadedCatalog;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.catalog.CatalogCompiler;
import dev.openrec.core.catalog.DriftFinding;
import dev.openrec.core.catalog.FormulaFormatter;
import dev.openrec.core.catalog.RankEngineRecomputedFeatures;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.Feature;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One row of the list of a catalog's features.
 *
 * @param window {@code lifetime}, or the time windows that the feature reads
 * @param refreshed whether rank-engine recomputes the feature with its own clock
 */
public record FeatureListingRow(
        String entity, String name, String type, String window, String formula, boolean refreshed) {
    public static List<FeatureListingRow> of(Catalog catalog) {
        return Stream.of(EntityKind.values())
                .flatMap(kind -> catalog.featuresOf(kind).all().stream().map(feature -> of(kind, feature)))
                .toList();
    }

    /** Fails if the catalog has a feature that openrec cannot compute. */
    public static List<FeatureListingRow> of(LoadedCatalog loaded) {
        CatalogCompiler compiler = new CatalogCompiler(loaded.file());
        if (!compiler.findings().isEmpty()) {
            DriftFinding first = compiler.findings().get(0);
            throw new OpenrecException("Cannot list " + loaded + ". " + first.subject() + ": " + first.detail()
                    + ". 'openrec catalog " + OptionNameInMessage.CHECK + "' gives every finding.");
        }
        return of(compiler.catalog());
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
                RankEngineRecomputedFeatures.refreshes(feature.name()));
    }
}
