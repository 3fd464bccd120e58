package dev.openrec.core.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.Facet;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;

/**
 * The weight of each name in one facet. A name is stored only while its weight is positive. Most entities have few
 * names, which share one cell; the rest have two cells each.
 */
record FacetWeights(Cells cells, Facet facet) {
    private static final int FEW_BYTES = 4096;

    void add(String name, BigDecimal change) {
        byte[] few = few();
        byte[] wanted = name.getBytes(UTF_8);
        for (ByteReader in = new ByteReader(few); in.hasMore(); ) {
            int from = in.position();
            if (in.sizedEquals(wanted)) {
                BigDecimal sum = weightIn(in).add(change);
                keepFew(ByteWriter.spliced(few, from, in.position(), entry(wanted, sum)));
                return;
            }
            in.skipSized();
        }
        long others = cells.number(new Cell.NameCount(facet));
        Cell.Weight before = others == 0 ? null : cells.get(new Cell.WeightOf(facet, name));
        if (before != null) {
            changeOther(name, before, change, others - 1);
        } else if (few.length + wanted.length < FEW_BYTES) {
            keepFew(ByteWriter.spliced(few, few.length, few.length, entry(wanted, change)));
        } else {
            cells.setNumber(new Cell.NameCount(facet), others + 1);
            place(name, others, change);
        }
    }

    List<Facet.Vote> all() {
        List<Facet.Vote> weights = new ArrayList<>();
        for (ByteReader in = new ByteReader(few()); in.hasMore(); ) {
            weights.add(new Facet.Vote(in.text(), weightIn(in)));
        }
        for (long slot = cells.number(new Cell.NameCount(facet)) - 1; slot >= 0; slot--) {
            String name = nameAt(slot);
            weights.add(new Facet.Vote(name, weightOf(name)));
        }
        return weights;
    }

    private byte[] few() {
        return requireNonNullElse(cells.get(new Cell.FewWeights(facet)), new byte[0]);
    }

    private void keepFew(byte[] few) {
        if (few.length == 0) {
            cells.remove(new Cell.FewWeights(facet));
        } else {
            cells.put(new Cell.FewWeights(facet), few);
        }
    }

    /** Empty for no weight. */
    private static ByteWriter entry(byte[] name, BigDecimal weight) {
        ByteWriter entry = new ByteWriter();
        return weight.signum() == 0 ? entry : entry.sized(name).sized(new ByteWriter(24).decimal(weight));
    }

    private static BigDecimal weightIn(ByteReader entry) {
        entry.number();
        return entry.decimal();
    }

    private void changeOther(String name, Cell.Weight before, BigDecimal change, long lastSlot) {
        Cell.WeightOf cell = new Cell.WeightOf(facet, name);
        BigDecimal sum = before.sum().add(change);
        if (sum.signum() != 0) {
            cells.put(cell, new Cell.Weight(before.slot(), sum));
            return;
        }
        if (before.slot() != lastSlot) {
            String moved = nameAt(lastSlot);
            place(moved, before.slot(), weightOf(moved));
        }
        cells.remove(cell);
        cells.remove(new Cell.NameAt(facet, lastSlot));
        cells.setNumber(new Cell.NameCount(facet), lastSlot);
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
