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

/** Feature definitions, and the stamp by which rank-engine recognises snapshots made from them. */
public record Catalog(int version, String sha256, Map<EntityKind, FeatureSet> features) implements Serializable {
    public CatalogStamp stamp() {
        return new CatalogStamp(version, sha256);
    }

    public FeatureSet featuresOf(EntityKind kind) {
        return requireNonNull(features.get(kind));
    }

    /** The actions that some feature singles out. Others count only in totals. */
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

    /** What an engine's state must keep for them, beyond what it always does. Stored states are known by this text. */
    public String stateLayout() {
        return Stream.of(EntityKind.values())
                .map(kind -> kind + "=" + featuresOf(kind).facets()
                        + featuresOf(kind).measures().stream()
                                .map(measure -> "+" + measure.key())
                                .collect(Collectors.joining()))
                .collect(Collectors.joining(" "));
    }
}
