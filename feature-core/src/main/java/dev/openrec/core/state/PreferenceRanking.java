package dev.openrec.core.state;

import dev.openrec.core.feature.PreferenceFacet;
import dev.openrec.core.message.Event;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;

/** The names in one facet, heaviest first, so that reading the best costs the same however many there are. */
final class PreferenceRanking {
    private final PreferenceFacet facet;
    private final Map<String, PreferenceFacet.Weight> byName = new HashMap<>();
    private final SortedSet<PreferenceFacet.Weight> ranked = new TreeSet<>(PreferenceFacet.Weight.HEAVIEST_FIRST);

    PreferenceRanking(PreferenceFacet facet) {
        this.facet = facet;
    }

    void apply(Event event, Delta delta) {
        PreferenceFacet.Weight vote = facet.weightFrom(event);
        if (vote == null) {
            return;
        }
        BigDecimal weight = delta.signed(vote.weight());
        PreferenceFacet.Weight before = byName.remove(vote.name());
        if (before != null) {
            ranked.remove(before);
            weight = weight.add(before.weight());
        }
        if (weight.signum() > 0) {
            PreferenceFacet.Weight after = new PreferenceFacet.Weight(vote.name(), weight);
            byName.put(vote.name(), after);
            ranked.add(after);
        }
    }

    List<PreferenceFacet.Weight> heaviest(int limit) {
        return ranked.stream().limit(limit).toList();
    }
}
