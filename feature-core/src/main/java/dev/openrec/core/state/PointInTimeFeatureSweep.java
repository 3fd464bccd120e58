package dev.openrec.core.state;

import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EventTally;
import dev.openrec.core.feature.FeatureSet;
import dev.openrec.core.feature.FormulaInputs;
import dev.openrec.core.feature.PreferenceFacet;
import dev.openrec.core.feature.TalliesByAction;
import dev.openrec.core.message.Event;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * One entity's features at many moments, in order of time. A second leaves each window once, and reading the features
 * costs the same however many events there are, so a sweep costs its changes plus its readings.
 *
 * <p>Time only moves on. No event that is added lies after it, and only what was added is taken back.
 */
public final class PointInTimeFeatureSweep {
    private final FeatureSet features;
    private final EntityFeatureState state;
    private final Map<PreferenceFacet, PreferenceRanking> rankings = new EnumMap<>(PreferenceFacet.class);
    private final Map<Duration, TalliesByAction> windows = new HashMap<>();
    private long time;

    public PointInTimeFeatureSweep(Catalog catalog, Entity entity) {
        features = catalog.featuresOf(entity.kind());
        state = new EntityFeatureState(catalog, entity, new InMemoryStateCellStore(), List.of());
        features.facets().forEach(facet -> rankings.put(facet, new PreferenceRanking(facet)));
        features.windows().forEach(window -> windows.put(window, new TalliesByAction()));
    }

    /** Times are epoch seconds. */
    public void moveTo(long later) {
        if (later < time) {
            throw new IllegalArgumentException("A sweep cannot go back from " + time + " to " + later);
        }
        windows.forEach((window, tallies) -> {
            if (later > time && !tallies.isEmpty()) {
                state.timeline()
                        .forEachBetween(
                                time - window.toSeconds(),
                                later - window.toSeconds() - 1,
                                (second, leaving) -> tallies.subtractAll(leaving));
            }
        });
        time = later;
    }

    public void add(Event event) {
        apply(event, Delta.ADD);
    }

    public void retract(Event event) {
        apply(event, Delta.RETRACT);
    }

    public void change(Event event, int sign) {
        apply(event, sign > 0 ? Delta.ADD : Delta.RETRACT);
    }

    public void apply(Event event, Delta delta) {
        if (event.time() > time) {
            throw new IllegalArgumentException("An event at " + event.time() + " does not count at " + time);
        }
        // No bucket is written, so only the actions that features read need to be told apart.
        String action = features.filteredActionOf(event);
        state.applyAs(action, event, delta);
        rankings.values().forEach(ranking -> ranking.apply(event, delta));
        EventTally change = delta.signed(EventTally.of(event));
        windows.forEach((window, tallies) -> {
            if (event.time() >= time - window.toSeconds()) {
                tallies.add(action, change);
            }
        });
    }

    public boolean hasEvents() {
        return !state.totals().isEmpty();
    }

    /** Those of a snapshot as of the present moment, in its order: a Double for each number, then the Strings. */
    public List<Object> values() {
        int most = features.preferredNameLimit();
        Map<PreferenceFacet, List<PreferenceFacet.Weight>> weights = new EnumMap<>(PreferenceFacet.class);
        rankings.forEach((facet, ranking) -> weights.put(facet, ranking.heaviest(most)));
        FormulaInputs summary = new FormulaInputs(time, state.lifetime(weights), windows);
        List<Object> values =
                new ArrayList<>(features.numeric().size() + features.preferred().size());
        features.numeric().forEach(feature -> values.add(feature.formula().valueIn(summary)));
        features.preferred().forEach(feature -> values.add(feature.valueIn(summary)));
        return values;
    }
}
