package dev.openrec.core.codec;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.Dimension;
import dev.openrec.core.feature.EventField;
import dev.openrec.core.feature.Tallies;
import dev.openrec.core.state.Cell;
import dev.openrec.core.state.Period;
import java.util.List;

/** Cells' addresses and values as bytes. */
public final class CellCodec {
    private static final int TOTALS = 0;
    private static final int PERIOD = 1;
    private static final int SPAN = 2;
    private static final int REFERENCES = 3;
    private static final int DISTINCT_VALUES = 4;
    private static final int NAME_COUNT = 5;
    private static final int NAME_AT = 6;
    private static final int WEIGHT_OF = 7;
    private static final int FEW_TIMES = 8;
    private static final int SUPPORTERS = 9;
    private static final int VALUE_COUNT = 10;
    private static final int OCCURRENCES = 11;
    private static final int VALUE_AT = 12;
    private static final int RANK_OF = 13;
    private static final int FEW_WEIGHTS = 14;
    private static final int OF_ACTION = 15;
    private static final List<Dimension> DIMENSIONS = List.of(Dimension.values());
    private static final List<EventField> FIELDS = List.of(EventField.values());

    private CellCodec() {}

    public static ByteWriter writeAddress(ByteWriter out, Cell<?> cell) {
        if (cell instanceof Cell.PeriodAt at) {
            return out.tag(PERIOD).tag(at.level()).number(at.index());
        } else if (cell instanceof Cell.FewWeights of) {
            return out.tag(FEW_WEIGHTS).tag(FIELDS.indexOf(of.field()));
        } else if (cell instanceof Cell.Span span) {
            return out.tag(SPAN).tag(span.level()).number(span.index());
        } else if (cell instanceof Cell.References of) {
            return out.tag(REFERENCES).tag(DIMENSIONS.indexOf(of.dimension())).text(of.value());
        } else if (cell instanceof Cell.DistinctValues of) {
            return out.tag(DISTINCT_VALUES).tag(DIMENSIONS.indexOf(of.dimension()));
        } else if (cell instanceof Cell.NameCount of) {
            return out.tag(NAME_COUNT).tag(FIELDS.indexOf(of.field()));
        } else if (cell instanceof Cell.NameAt at) {
            return out.tag(NAME_AT).tag(FIELDS.indexOf(at.field())).number(at.slot());
        } else if (cell instanceof Cell.WeightOf of) {
            return out.tag(WEIGHT_OF).tag(FIELDS.indexOf(of.field())).text(of.name());
        } else if (cell instanceof Cell.Supporters at) {
            return out.tag(SUPPORTERS).number(at.second());
        } else if (cell instanceof Cell.FewTimes) {
            return out.tag(FEW_TIMES);
        } else if (cell instanceof Cell.Totals) {
            return out.tag(TOTALS);
        } else if (cell instanceof Cell.ValueCount of) {
            return out.tag(VALUE_COUNT).number(of.measure());
        } else if (cell instanceof Cell.Occurrences of) {
            return out.tag(OCCURRENCES).number(of.measure()).text(of.value());
        } else if (cell instanceof Cell.ValueAt at) {
            return out.tag(VALUE_AT).number(at.measure()).number(at.slot());
        } else if (cell instanceof Cell.RankOf of) {
            return out.tag(RANK_OF).number(of.measure()).fixed(Double.doubleToLongBits(of.value()));
        } else if (cell instanceof Cell.OfAction<?> of) {
            return writeAddress(out.tag(OF_ACTION).text(of.action()), of.cell());
        }
        throw new IllegalArgumentException("No format for " + cell);
    }

    public static Cell<?> readAddress(ByteReader in) {
        int tag = in.tag();
        return switch (tag) {
            case TOTALS -> new Cell.Totals();
            case PERIOD -> new Cell.PeriodAt(in.tag(), in.number());
            case FEW_WEIGHTS -> new Cell.FewWeights(FIELDS.get(in.tag()));
            case SPAN -> new Cell.Span(in.tag(), in.number());
            case REFERENCES -> new Cell.References(DIMENSIONS.get(in.tag()), in.text());
            case DISTINCT_VALUES -> new Cell.DistinctValues(DIMENSIONS.get(in.tag()));
            case NAME_COUNT -> new Cell.NameCount(FIELDS.get(in.tag()));
            case NAME_AT -> new Cell.NameAt(FIELDS.get(in.tag()), in.number());
            case WEIGHT_OF -> new Cell.WeightOf(FIELDS.get(in.tag()), in.text());
            case FEW_TIMES -> new Cell.FewTimes();
            case SUPPORTERS -> new Cell.Supporters(in.number());
            case VALUE_COUNT -> new Cell.ValueCount((int) in.number());
            case OCCURRENCES -> new Cell.Occurrences((int) in.number(), in.text());
            case VALUE_AT -> new Cell.ValueAt((int) in.number(), in.number());
            case RANK_OF -> new Cell.RankOf((int) in.number(), Double.longBitsToDouble(in.fixed()));
            case OF_ACTION -> new Cell.OfAction<>(in.text(), readAddress(in));
            default -> throw new IllegalArgumentException("No cell has the tag " + tag);
        };
    }

    public static ByteWriter writeValue(ByteWriter out, Object value) {
        if (value instanceof Long number) {
            return out.number(number);
        } else if (value instanceof Tallies tallies) {
            return tallies.write(out);
        } else if (value instanceof Period.Listed listed) {
            return out.flag(false).number(listed.activeSeconds()).sized(listed.entries());
        } else if (value instanceof Period.Divided divided) {
            return divided.sum()
                    .write(out.flag(true).number(divided.activeSeconds()).number(divided.parts()));
        } else if (value instanceof byte[] bytes) {
            return out.sized(bytes);
        } else if (value instanceof Cell.Times times) {
            out.number(times.seconds().size());
            times.seconds().forEach(out::number);
            return out;
        } else if (value instanceof Cell.Weight weight) {
            return out.number(weight.slot()).decimal(weight.sum());
        } else if (value instanceof Cell.Rank rank) {
            return out.number(rank.slot()).number(rank.events());
        } else if (value instanceof Double number) {
            return out.fixed(Double.doubleToLongBits(number));
        }
        return out.text((String) value);
    }

    public static Object readValue(ByteReader in, Cell<?> cell) {
        if (cell instanceof Cell.OfLong) {
            return in.number();
        } else if (cell instanceof Cell.Totals) {
            return Tallies.read(in);
        } else if (cell instanceof Cell.PeriodAt) {
            return in.flag()
                    ? new Period.Divided(in.number(), in.number(), Tallies.read(in))
                    : new Period.Listed(in.number(), requireNonNull(in.sized()));
        } else if (cell instanceof Cell.FewWeights) {
            return requireNonNull(in.sized());
        } else if (cell instanceof Cell.FewTimes) {
            return new Cell.Times(in.list(ByteReader::number));
        } else if (cell instanceof Cell.WeightOf) {
            return new Cell.Weight(in.number(), in.decimal());
        } else if (cell instanceof Cell.RankOf) {
            return new Cell.Rank(in.number(), in.number());
        } else if (cell instanceof Cell.ValueAt) {
            return Double.longBitsToDouble(in.fixed());
        } else if (cell instanceof Cell.OfAction<?> of) {
            return readValue(in, of.cell());
        }
        return in.text();
    }
}
