package dev.openrec.core.codec;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.DistinctCountDimension;
import dev.openrec.core.feature.EventField;
import dev.openrec.core.feature.TalliesByAction;
import dev.openrec.core.state.EventTimelineNode;
import dev.openrec.core.state.StateCellKey;
import java.util.List;

/** Serializes the addresses and values of state cells. */
public final class StateCellCodec {
    private static final int TOTALS = 0;
    private static final int PERIOD = 1;
    private static final int BITMAP_NODE = 2;
    private static final int REFERENCES = 3;
    private static final int DISTINCT_VALUES = 4;
    private static final int NAME_COUNT = 5;
    private static final int NAME_AT = 6;
    private static final int WEIGHT_OF = 7;
    private static final int PACKED_TIMES = 8;
    private static final int SUPPORTERS = 9;
    private static final int TREE_PAGE = 10;
    private static final int PACKED_WEIGHTS = 14;
    private static final int OF_ACTION = 15;
    private static final int DIGEST = 16;
    private static final List<DistinctCountDimension> DIMENSIONS = List.of(DistinctCountDimension.values());
    private static final List<EventField> FIELDS = List.of(EventField.values());

    private StateCellCodec() {}

    public static ByteWriter writeAddress(ByteWriter out, StateCellKey<?> cell) {
        if (cell instanceof StateCellKey.PeriodAt at) {
            return out.tag(PERIOD).tag(at.level()).number(at.index());
        } else if (cell instanceof StateCellKey.PackedWeights of) {
            return out.tag(PACKED_WEIGHTS).tag(FIELDS.indexOf(of.field()));
        } else if (cell instanceof StateCellKey.BitmapNode node) {
            return out.tag(BITMAP_NODE).tag(node.level()).number(node.index());
        } else if (cell instanceof StateCellKey.References of) {
            return out.tag(REFERENCES).tag(DIMENSIONS.indexOf(of.dimension())).text(of.value());
        } else if (cell instanceof StateCellKey.DistinctValues of) {
            return out.tag(DISTINCT_VALUES).tag(DIMENSIONS.indexOf(of.dimension()));
        } else if (cell instanceof StateCellKey.NameCount of) {
            return out.tag(NAME_COUNT).tag(FIELDS.indexOf(of.field()));
        } else if (cell instanceof StateCellKey.NameAt at) {
            return out.tag(NAME_AT).tag(FIELDS.indexOf(at.field())).number(at.slot());
        } else if (cell instanceof StateCellKey.WeightOf of) {
            return out.tag(WEIGHT_OF).tag(FIELDS.indexOf(of.field())).text(of.name());
        } else if (cell instanceof StateCellKey.Supporters at) {
            return out.tag(SUPPORTERS).number(at.second());
        } else if (cell instanceof StateCellKey.PackedTimes) {
            return out.tag(PACKED_TIMES);
        } else if (cell instanceof StateCellKey.Totals) {
            return out.tag(TOTALS);
        } else if (cell instanceof StateCellKey.Digest) {
            return out.tag(DIGEST);
        } else if (cell instanceof StateCellKey.TreePage page) {
            return out.tag(TREE_PAGE).number(page.number());
        } else if (cell instanceof StateCellKey.OfAction<?> of) {
            return writeAddress(out.tag(OF_ACTION).text(of.action()), of.cell());
        }
        throw new IllegalArgumentException("No format for " + cell);
    }

    public static StateCellKey<?> readAddress(ByteReader in) {
        int tag = in.tag();
        return switch (tag) {
            case TOTALS -> new StateCellKey.Totals();
            case DIGEST -> new StateCellKey.Digest();
            case PERIOD -> new StateCellKey.PeriodAt(in.tag(), in.number());
            case PACKED_WEIGHTS -> new StateCellKey.PackedWeights(FIELDS.get(in.tag()));
            case BITMAP_NODE -> new StateCellKey.BitmapNode(in.tag(), in.number());
            case REFERENCES -> new StateCellKey.References(DIMENSIONS.get(in.tag()), in.text());
            case DISTINCT_VALUES -> new StateCellKey.DistinctValues(DIMENSIONS.get(in.tag()));
            case NAME_COUNT -> new StateCellKey.NameCount(FIELDS.get(in.tag()));
            case NAME_AT -> new StateCellKey.NameAt(FIELDS.get(in.tag()), in.number());
            case WEIGHT_OF -> new StateCellKey.WeightOf(FIELDS.get(in.tag()), in.text());
            case PACKED_TIMES -> new StateCellKey.PackedTimes();
            case SUPPORTERS -> new StateCellKey.Supporters(in.number());
            case TREE_PAGE -> new StateCellKey.TreePage(in.number());
            case OF_ACTION -> new StateCellKey.OfAction<>(in.text(), readAddress(in));
            default -> throw new IllegalArgumentException("No cell has the tag " + tag);
        };
    }

    public static ByteWriter writeValue(ByteWriter out, Object value) {
        if (value instanceof Long number) {
            return out.number(number);
        } else if (value instanceof TalliesByAction tallies) {
            return tallies.write(out);
        } else if (value instanceof EventTimelineNode.Leaf leaf) {
            return out.flag(false).number(leaf.activeSeconds()).sized(leaf.entries());
        } else if (value instanceof EventTimelineNode.Branch branch) {
            return branch.sum()
                    .write(out.flag(true).number(branch.activeSeconds()).number(branch.parts()));
        } else if (value instanceof byte[] bytes) {
            return out.sized(bytes);
        } else if (value instanceof StateCellKey.Times times) {
            out.number(times.seconds().size());
            times.seconds().forEach(out::number);
            return out;
        } else if (value instanceof StateCellKey.Weight weight) {
            return out.number(weight.slot()).decimal(weight.sum());
        }
        return out.text((String) value);
    }

    public static Object readValue(ByteReader in, StateCellKey<?> cell) {
        if (cell instanceof StateCellKey.OfLong) {
            return in.number();
        } else if (cell instanceof StateCellKey.Totals) {
            return TalliesByAction.read(in);
        } else if (cell instanceof StateCellKey.PeriodAt) {
            return in.flag()
                    ? new EventTimelineNode.Branch(in.number(), in.number(), TalliesByAction.read(in))
                    : new EventTimelineNode.Leaf(in.number(), requireNonNull(in.sized()));
        } else if (cell instanceof StateCellKey.PackedWeights || cell instanceof StateCellKey.TreePage) {
            return requireNonNull(in.sized());
        } else if (cell instanceof StateCellKey.PackedTimes) {
            return new StateCellKey.Times(in.list(ByteReader::number));
        } else if (cell instanceof StateCellKey.WeightOf) {
            return new StateCellKey.Weight(in.number(), in.decimal());
        } else if (cell instanceof StateCellKey.OfAction<?> of) {
            return readValue(in, of.cell());
        }
        return in.text();
    }
}
