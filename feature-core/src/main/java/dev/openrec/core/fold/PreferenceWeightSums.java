package dev.openrec.core.fold;

import dev.openrec.core.feature.PreferenceAttribute;
import java.util.List;

/**
 * Sums the preference weight of each category or subcategory exactly. The engine supplies the implementation, because
 * very many names must spill to disk.
 */
public interface PreferenceWeightSums {
    void add(PreferenceAttribute.Weight weight);

    /** Returns the heaviest names and releases the resources that the sums hold. It may be called only once. */
    List<PreferenceAttribute.Weight> finish(int limit);
}
