package dev.openrec.core.fold;

import dev.openrec.core.feature.PreferenceFacet;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Sums on the heap. */
public final class InMemoryPreferenceWeightSums implements PreferenceWeightSums {
    private final Map<String, PreferenceFacet.Weight> byName = new HashMap<>();

    @Override
    public void add(PreferenceFacet.Weight vote) {
        byName.merge(vote.name(), vote, PreferenceFacet.Weight::plus);
    }

    /** One for each name. */
    public Collection<PreferenceFacet.Weight> sums() {
        return byName.values();
    }

    @Override
    public List<PreferenceFacet.Weight> finish(int limit) {
        return PreferenceFacet.Weight.heaviest(sums().iterator(), limit);
    }
}
