package dev.openrec.core.feature;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.operator.TimeDependentValue;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Serializes an entity's feature values. Most values are small whole numbers, which take one byte each. Redis stores these bytes, so they must not change. */
public final class FeatureValueCodec {
    /** An even head is twice a whole number. An odd head says what follows. */
    private static final int FRACTION = 1;

    private static final int TEXT = 3;
    private static final int NULL = 5;
    private static final int INTEGER = 7;
    private static final int LIST = 9;
    private static final int MAP = 11;
    private static final int SECONDS_SINCE = 13;
    private static final int DECAYING = 15;
    private static final int DIVISION = 17;
    private static final int LARGEST_GROUPS = 19;

    private FeatureValueCodec() {}

    /** Each value is of some {@link ValueType}. The values must end the record, because {@link #read} reads to the end. */
    public static ByteWriter write(ByteWriter out, List<@Nullable Object> values) {
        values.forEach(value -> writeValue(out, value));
        return out;
    }

    public static List<@Nullable Object> read(ByteReader in) {
        List<@Nullable Object> values = new ArrayList<>(64);
        while (in.hasMore()) {
            values.add(readValue(in));
        }
        return values;
    }

    public static void writeNumber(ByteWriter out, double number) {
        if (Double.compare(number, (int) number) == 0) {
            out.number(2L * (int) number);
        } else {
            out.number(FRACTION).fixed(Double.doubleToLongBits(number));
        }
    }

    /** The value is of some {@link ValueType}, or is a {@link TimeDependentValue}. */
    public static void writeValue(ByteWriter out, @Nullable Object value) {
        if (value instanceof Double number) {
            writeNumber(out, number);
        } else if (value instanceof String text) {
            out.number(TEXT).text(text);
        } else if (value instanceof Long integer) {
            out.number(INTEGER).number(integer);
        } else if (value instanceof List<?> list) {
            out.number(LIST).number(list.size());
            list.forEach(element -> writeValue(out, element));
        } else if (value instanceof Map<?, ?> map) {
            writeMap(out.number(MAP), map);
        } else if (value instanceof TimeDependentValue.SecondsSince since) {
            out.number(SECONDS_SINCE).number(since.time());
        } else if (value instanceof TimeDependentValue.Decaying decaying) {
            out.number(DECAYING)
                    .fixed(Double.doubleToLongBits(decaying.sum()))
                    .number(decaying.time())
                    .number(decaying.halfLifeSeconds());
        } else if (value instanceof TimeDependentValue.Division division) {
            writeValue(out.number(DIVISION), division.numerator());
            writeValue(out, division.denominator());
        } else if (value instanceof TimeDependentValue.LargestGroups groups) {
            writeMap(out.number(LARGEST_GROUPS), groups.resultsByGroup()).number(groups.limit());
        } else {
            out.number(NULL);
        }
    }

    public static @Nullable Object readValue(ByteReader in) {
        long head = in.number();
        if (head % 2 == 0) {
            return head / 2.0;
        }
        return switch ((int) head) {
            case FRACTION -> Double.longBitsToDouble(in.fixed());
            case TEXT -> in.text();
            case INTEGER -> in.number();
            case LIST -> in.list(element -> requireNonNull(readValue(element)));
            case MAP -> readMap(in);
            case SECONDS_SINCE -> new TimeDependentValue.SecondsSince(in.number());
            case DECAYING ->
                new TimeDependentValue.Decaying(Double.longBitsToDouble(in.fixed()), in.number(), in.number());
            case DIVISION -> new TimeDependentValue.Division(readValue(in), readValue(in));
            case LARGEST_GROUPS -> new TimeDependentValue.LargestGroups(readMap(in), (int) in.number());
            default -> null;
        };
    }

    private static ByteWriter writeMap(ByteWriter out, Map<?, ?> map) {
        out.number(map.size());
        map.forEach((key, element) -> writeValue(out.text((String) key), element));
        return out;
    }

    private static Map<String, Object> readMap(ByteReader in) {
        Map<String, Object> map = new LinkedHashMap<>();
        for (long left = in.number(); left > 0; left--) {
            map.put(in.text(), requireNonNull(readValue(in)));
        }
        return map;
    }
}
