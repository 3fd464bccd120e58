package dev.openrec.core.fold;

import dev.openrec.core.feature.Facet;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Sums on the heap. */
public final class MemoryWeightSums implements WeightSums {
    private final Map<String, Facet.Vote> byName = new HashMap<>();

    @Override
    public void add(Facet.Vote vote) {
        byName.merge(vote.name(), vote, Facet.Vote::plus);
    }

    /** One for each name. */
    public Collection<Facet.Vote> sums() {
        return byName.values();
    }

    @Override
    public List<Facet.Vote> finish(int limit) {
        return Facet.Vote.heaviest(sums().iterator(), limit);
    }
}
