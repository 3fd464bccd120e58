package dev.openrec.core.fold;

import dev.openrec.core.feature.PreferenceFacet;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Sums preference weights in a hash map. */
public final class InMemoryPreferenceWeightSums implements PreferenceWeightSums {
    private final Map<String, PreferenceFacet.Weight> byName = new HashMap<>();

    @Override
    public void add(PreferenceFacet.Weight named) {
        byName.merge(named.name(), named, PreferenceFacet.Weight::plus);
    }

    /** Returns the total weight of each name. */
    public Collection<PreferenceFacet.Weight> sums() {
        return byName.values();
    }

    @Override
    public List<PreferenceFacet.Weight> finish(int limit) {
        return PreferenceFacet.Weight.heaviest(sums().iterator(), limit);
    }
}
