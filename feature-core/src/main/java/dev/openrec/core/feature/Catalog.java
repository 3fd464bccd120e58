package dev.openrec.core.feature;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The compiled feature definitions for every kind of entity. Each snapshot carries the catalog's version and hash,
 * which rank-engine checks.
 */
public record Catalog(int version, String sha256, Map<EntityKind, EntityKindFeatures> features)
        implements Serializable {
    public CatalogStamp stamp() {
        return new CatalogStamp(version, sha256);
    }

    public EntityKindFeatures featuresOf(EntityKind kind) {
        return requireNonNull(features.get(kind));
    }

    /**
     * Returns the actions that some feature filters on. Events with other actions count only in unfiltered features.
     */
    public Set<String> actions() {
        return features.values().stream()
                .flatMap(set -> set.actions().stream())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    public Duration longestWindow() {
        return features.values().stream()
                .flatMap(set -> set.windows().stream())
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
    }

    /**
     * Describes the optional state that these features need. An engine stores this text with its state, and can reuse
     * the state under another catalog only if the text is the same.
     */
    public String stateLayout() {
        return Stream.of(EntityKind.values())
                .map(kind -> kind + "=" + featuresOf(kind).facets()
                        + featuresOf(kind).measures().stream()
                                .map(measure -> "+" + measure.key())
                                .collect(Collectors.joining()))
                .collect(Collectors.joining(" "));
    }
}
