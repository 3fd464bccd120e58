package dev.openrec.core.state;

import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKindFeatures;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.feature.EventCountAndSums;
import dev.openrec.core.feature.FormulaInputs;
import dev.openrec.core.feature.PreferenceAttribute;
import dev.openrec.core.feature.TalliesByAction;
import dev.openrec.core.message.Event;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Computes one entity's features at many points in time, in one forward pass, for training sets and daily partitions.
 * Each second leaves each window only once, and the cost of reading the features does not grow with the number of events.
 *
 * <p>Time must only move forward. An added event must not be later than the current time, and only added events may be
 * retracted.
 */
public final class PointInTimeFeatureSweep {
    private final EntityKindFeatures features;
    private final BuiltInEntityState state;
    private final Map<PreferenceAttribute, PreferenceRanking> rankings = new EnumMap<>(PreferenceAttribute.class);
    private final Map<Duration, TalliesByAction> windows = new HashMap<>();
    private long time;

    public PointInTimeFeatureSweep(Catalog catalog, EntityRef entity) {
        features = catalog.featuresOf(entity.kind());
        state = new BuiltInEntityState(catalog, entity, new InMemoryStateCellStore(), List.of());
        features.facets().forEach(facet -> rankings.put(facet, new PreferenceRanking(facet)));
        features.windows().forEach(window -> windows.put(window, new TalliesByAction()));
    }

    /** Advances the current time to the given epoch second, and drops the events that leave each window. */
    public void moveTo(long later) {
        if (later < time) {
            throw new IllegalArgumentException("A sweep cannot go back from " + time + " to " + later);
        }
        windows.forEach((window, tallies) -> {
            if (later > time && !tallies.isEmpty()) {
                long oldStart = time - window.toSeconds();
                long newStart = later - window.toSeconds();
                state.timeline()
                        .forEachBetween(oldStart, newStart - 1, (first, last, gone) -> tallies.subtractAll(gone));
            }
        });
        time = later;
    }

    public void apply(Event event, AddOrRetract delta) {
        if (event.time() > time) {
            throw new IllegalArgumentException("An event at " + event.time() + " does not count at " + time);
        }
        // A sweep writes no buckets, so it needs to distinguish only the actions that features filter on.
        String action = features.filteredActionOf(event);
        state.applyAs(action, event, delta);
        rankings.values().forEach(ranking -> ranking.apply(event, delta));
        EventCountAndSums change = delta.signed(EventCountAndSums.of(event));
        windows.forEach((window, tallies) -> {
            if (event.time() >= time - window.toSeconds()) {
                tallies.add(action, change);
            }
        });
    }

    public boolean hasEvents() {
        return !state.totals().isEmpty();
    }

    /**
     * Returns the feature values at the current time, in the order of {@link EntityKindFeatures#all}.
     */
    public List<@Nullable Object> values() {
        int limit = features.preferredNameLimit();
        Map<PreferenceAttribute, List<PreferenceAttribute.Weight>> weights = new EnumMap<>(PreferenceAttribute.class);
        rankings.forEach((facet, ranking) -> weights.put(facet, ranking.heaviest(limit)));
        FormulaInputs inputs =
                new FormulaInputs(time, state.lifetime(state.totals(), weights), windows, state.operatorValuesAt(time));
        List<@Nullable Object> values = new ArrayList<>(features.numeric().size()
                + features.preferred().size()
                + features.custom().size());
        features.numeric().forEach(feature -> values.add(feature.formula().valueIn(inputs)));
        features.preferred().forEach(feature -> values.add(feature.valueIn(inputs)));
        features.custom().forEach(feature -> values.add(inputs.operators().valueOf(feature.formula())));
        return values;
    }

    /** Keeps the names of one facet sorted by weight in memory, so that reading the top names takes constant time. */
    private static final class PreferenceRanking {
        private final PreferenceAttribute facet;
        private final Map<String, PreferenceAttribute.Weight> byName = new HashMap<>();
        private final SortedSet<PreferenceAttribute.Weight> ranked =
                new TreeSet<>(PreferenceAttribute.Weight.HEAVIEST_FIRST);

        PreferenceRanking(PreferenceAttribute facet) {
            this.facet = facet;
        }

        void apply(Event event, AddOrRetract delta) {
            PreferenceAttribute.Weight entry = facet.weightFrom(event);
            if (entry == null) {
                return;
            }
            BigDecimal weight = delta.signed(entry.weight());
            PreferenceAttribute.Weight before = byName.remove(entry.name());
            if (before != null) {
                ranked.remove(before);
                weight = weight.add(before.weight());
            }
            if (weight.signum() > 0) {
                PreferenceAttribute.Weight after = new PreferenceAttribute.Weight(entry.name(), weight);
                byName.put(entry.name(), after);
                ranked.add(after);
            }
        }

        List<PreferenceAttribute.Weight> heaviest(int limit) {
            return ranked.stream().limit(limit).toList();
        }
    }
}
