package dev.openrec.core.state;

import dev.openrec.core.feature.Facet;
import dev.openrec.core.message.Event;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;

/** The names in one facet, heaviest first, so that reading the best costs the same however many there are. */
final class Ranking {
    private final Facet facet;
    private final Map<String, Facet.Vote> byName = new HashMap<>();
    private final SortedSet<Facet.Vote> ranked = new TreeSet<>(Facet.Vote.HEAVIEST_FIRST);

    Ranking(Facet facet) {
        this.facet = facet;
    }

    /** {@code sign} is 1 to add the event, and -1 to take it back. */
    void change(Event event, int sign) {
        Facet.Vote vote = facet.voteOf(event);
        if (vote == null) {
            return;
        }
        BigDecimal weight = sign > 0 ? vote.weight() : vote.weight().negate();
        Facet.Vote before = byName.remove(vote.name());
        if (before != null) {
            ranked.remove(before);
            weight = weight.add(before.weight());
        }
        if (weight.signum() > 0) {
            Facet.Vote after = new Facet.Vote(vote.name(), weight);
            byName.put(vote.name(), after);
            ranked.add(after);
        }
    }

    List<Facet.Vote> heaviest(int limit) {
        return ranked.stream().limit(limit).toList();
    }
}
