package dev.openrec.catalog;

import dev.openrec.catalog.drift.LoadedCatalog;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.catalog.DriftFinding;
import dev.openrec.core.catalog.FormulaFormatter;
import dev.openrec.core.catalog.RankEngineRecomputedFeatures;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.Feature;
import dev.openrec.core.feature.WindowText;
import java.util.List;
import java.util.stream.Collectors;

/**
 * One row of the list of a catalog's features.
 *
 * @param window {@code lifetime}, or the time windows that the feature reads
 * @param refreshed whether rank-engine recomputes the feature with its own clock
 */
public record FeatureListingRow(
        String entity, String name, String type, String window, String formula, boolean refreshed) {
    public static List<FeatureListingRow> of(Catalog catalog) {
        return catalog.kinds().stream()
                .flatMap(kind -> catalog.featuresOf(kind).all().stream().map(feature -> of(kind, feature)))
                .toList();
    }

    /** Fails if the catalog has a feature that openrec cannot compute. */
    public static List<FeatureListingRow> of(LoadedCatalog loaded) {
        List<DriftFinding> findings = loaded.findings();
        if (!findings.isEmpty()) {
            DriftFinding first = findings.get(0);
            throw new OpenrecException("Cannot list " + loaded + ". " + first.subject() + ": " + first.detail()
                    + ". 'openrec catalog " + OptionNameInMessage.CHECK + "' gives every finding.");
        }
        return of(loaded.compile().catalog());
    }

    public String id() {
        return entity + "." + name;
    }

    private static FeatureListingRow of(EntityKind kind, Feature feature) {
        return new FeatureListingRow(
                kind.toString(),
                feature.name(),
                feature.type().sqlName().replace("double", "float64"),
                feature.windows().isEmpty()
                        ? "lifetime"
                        : feature.windows().stream().map(WindowText::of).collect(Collectors.joining(", ")),
                FormulaFormatter.of(feature, kind),
                !(feature instanceof Feature.Custom) && RankEngineRecomputedFeatures.refreshes(feature.name()));
    }
}
