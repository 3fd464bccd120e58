package dev.openrec.core.fold;

import dev.openrec.core.feature.Facet;
import java.util.List;

/** Sums the votes for each name exactly. The engine supplies it, since very many names have to leave memory. */
public interface WeightSums {
    void add(Facet.Vote vote);

    /** The heaviest names. They are asked for once, which frees whatever the sums hold. */
    List<Facet.Vote> finish(int limit);
}
