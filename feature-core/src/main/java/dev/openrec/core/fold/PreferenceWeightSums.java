package dev.openrec.core.fold;

import dev.openrec.core.feature.PreferenceFacet;
import java.util.List;

/** Sums the votes for each name exactly. The engine supplies it, since very many names have to leave memory. */
public interface PreferenceWeightSums {
    void add(PreferenceFacet.Weight vote);

    /** The heaviest names. They are asked for once, which frees whatever the sums hold. */
    List<PreferenceFacet.Weight> finish(int limit);
}
