package dev.openrec.core.feature;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.openrec.core.Digests;
import java.io.Serializable;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The compiled feature definitions for every kind of entity: those of the catalog file, and the custom ones. */
public record Catalog(CatalogStamp stamp, Map<EntityKind, EntityKindFeatures> features, EventProjection projection)
        implements Serializable {
    public static Catalog of(CatalogStamp stamp, Map<EntityKind, List<Feature>> features, EventProjection projection) {
        Map<EntityKind, EntityKindFeatures> compiled = new HashMap<>();
        features.forEach((kind, ofKind) -> compiled.put(kind, EntityKindFeatures.of(kind, ofKind)));
        return new Catalog(stamp, compiled, projection);
    }

    public int version() {
        return stamp.version();
    }

    public String sha256() {
        return stamp.sha256();
    }

    /** Returns the kinds of entity, the built-in ones first. */
    public List<EntityKind> kinds() {
        return features.keySet().stream().sorted().toList();
    }

    /** Returns those of the chosen kinds that this catalog has, or all kinds if none is chosen. */
    public List<EntityKind> kindsAmong(Collection<EntityKind> chosen) {
        return kinds().stream()
                .filter(kind -> chosen.isEmpty() || chosen.contains(kind))
                .toList();
    }

    public EntityKindFeatures featuresOf(EntityKind kind) {
        return requireNonNull(features.get(kind));
    }

    /** Returns the actions that some feature filters on. Events with other actions count only in unfiltered features. */
    public Set<String> actions() {
        return allFeatures().flatMap(Feature::actions).collect(Collectors.toCollection(TreeSet::new));
    }

    public Duration longestWindow() {
        return allFeatures()
                .flatMap(feature -> feature.windows().stream())
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
    }

    /**
     * Identifies the optional state that these features need. An engine stores this text with its state, and can reuse
     * the state under another catalog only if the text is the same.
     */
    public String stateLayout() {
        String layout = kinds().stream()
                .map(kind -> kind + "=" + featuresOf(kind).facets()
                        + featuresOf(kind).operators().formulas().stream()
                                .map(OperatorFormula::text)
                                .toList())
                .collect(Collectors.joining(" ", "", projection.layout()));
        return Digests.sha256Of(layout.getBytes(UTF_8));
    }

    private Stream<Feature> allFeatures() {
        return features.values().stream().flatMap(ofKind -> ofKind.all().stream());
    }
}
