package dev.openrec.core.compact;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.catalog.RankEngineRecomputedFeatures;
import dev.openrec.core.feature.EventField;
import dev.openrec.core.feature.Formula;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The layout of the compact snapshots of one kind of entity. It follows from the published definitions alone. */
public final class CompactLayout {
    /** The index of "", under which the actions that no window filters on are tallied together. */
    private static final int OTHER_ACTIONS = 0;

    final List<PublishedFeature> features;

    /** For each feature, its formula if it is computed from the windows' tallies. */
    final @Nullable Formula[] windowFormulas;

    /** For each feature, the indexes of the windows that it reads. */
    final int[][] windowsOfFeature;

    /** Shortest first. */
    final List<Duration> windows;

    /** Sorted. */
    final List<String> actions;

    final boolean hasPrices;

    /** The aggregates of the catalog's features that rank-engine reads from the JSON without refreshing them. */
    final List<Formula.Aggregate> notRefreshedByRankEngine;

    private final Map<String, Integer> actionIndexes = new HashMap<>();

    public CompactLayout(List<PublishedFeature> features) {
        this.features = features;
        windowFormulas =
                features.stream().map(PublishedFeature::toWindowFormula).toArray(Formula[]::new);
        List<Formula.Aggregate> aggregates = aggregatesOf(features.stream());
        windows = aggregates.stream()
                .map(part -> requireNonNull(part.window()))
                .distinct()
                .sorted()
                .toList();
        actions = Stream.concat(Stream.of(""), aggregates.stream().flatMap(part -> part.actions().names().stream()))
                .distinct()
                .sorted()
                .toList();
        actions.forEach(action -> actionIndexes.put(action, actionIndexes.size()));
        hasPrices = aggregates.stream().anyMatch(part -> part.operator().field() == EventField.PRICE);
        notRefreshedByRankEngine = aggregatesOf(
                features.stream().filter(feature -> !RankEngineRecomputedFeatures.refreshes(feature.name())));
        windowsOfFeature = features.stream()
                .map(feature -> feature.aggregates().stream()
                        .mapToInt(part -> windows.indexOf(Duration.ofSeconds(part.windowSeconds())))
                        .distinct()
                        .toArray())
                .toArray(int[][]::new);
    }

    public List<PublishedFeature> features() {
        return features;
    }

    int indexOfAction(String action) {
        return actionIndexes.getOrDefault(action, OTHER_ACTIONS);
    }

    private static List<Formula.Aggregate> aggregatesOf(Stream<PublishedFeature> features) {
        return features.flatMap(feature -> feature.aggregates().stream())
                .distinct()
                .map(PublishedFeature.WindowAggregate::toFormula)
                .toList();
    }
}
