package dev.openrec.core.state;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.feature.Facet;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;

/** The weight of each name in one facet. A name is stored only while its weight is positive. */
record FacetWeights(Cells cells, Facet facet) {
    void add(String name, BigDecimal change) {
        Cell.WeightOf cell = new Cell.WeightOf(facet, name);
        Cell.Weight before = cells.get(cell);
        if (before == null) {
            long slot = cells.number(new Cell.NameCount(facet));
            cells.setNumber(new Cell.NameCount(facet), slot + 1);
            place(name, slot, change);
            return;
        }
        BigDecimal sum = before.sum().add(change);
        if (sum.signum() != 0) {
            cells.put(cell, new Cell.Weight(before.slot(), sum));
            return;
        }
        long lastSlot = cells.number(new Cell.NameCount(facet)) - 1;
        if (before.slot() != lastSlot) {
            String moved = nameAt(lastSlot);
            place(moved, before.slot(), weightOf(moved));
        }
        cells.remove(cell);
        cells.remove(new Cell.NameAt(facet, lastSlot));
        cells.setNumber(new Cell.NameCount(facet), lastSlot);
    }

    Map<String, BigDecimal> all() {
        Map<String, BigDecimal> weights = new HashMap<>();
        for (long slot = cells.number(new Cell.NameCount(facet)) - 1; slot >= 0; slot--) {
            String name = nameAt(slot);
            weights.put(name, weightOf(name));
        }
        return weights;
    }

    private void place(String name, long slot, BigDecimal sum) {
        cells.put(new Cell.NameAt(facet, slot), name);
        cells.put(new Cell.WeightOf(facet, name), new Cell.Weight(slot, sum));
    }

    private String nameAt(long slot) {
        return requireNonNull(cells.get(new Cell.NameAt(facet, slot)));
    }

    private BigDecimal weightOf(String name) {
        return requireNonNull(cells.get(new Cell.WeightOf(facet, name))).sum();
    }
}
