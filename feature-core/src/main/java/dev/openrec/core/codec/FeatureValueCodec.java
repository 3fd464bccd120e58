package dev.openrec.core.codec;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.ValueType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Serializes an entity's feature values. Most values are small whole numbers, which take one byte each. */
public final class FeatureValueCodec {
    /** An even head is twice a whole number. An odd head says what follows. */
    private static final int FRACTION = 1;

    private static final int TEXT = 3;
    private static final int NULL = 5;
    private static final int INTEGER = 7;
    private static final int LIST = 9;
    private static final int MAP = 11;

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

    private static void writeValue(ByteWriter out, @Nullable Object value) {
        if (value instanceof Double number && Double.compare(number, number.intValue()) == 0) {
            out.number(2L * number.intValue());
        } else if (value instanceof Double number) {
            out.number(FRACTION).fixed(Double.doubleToLongBits(number));
        } else if (value instanceof String text) {
            out.number(TEXT).text(text);
        } else if (value instanceof Long integer) {
            out.number(INTEGER).number(integer);
        } else if (value instanceof List<?> list) {
            out.number(LIST).number(list.size());
            list.forEach(element -> writeValue(out, element));
        } else if (value instanceof Map<?, ?> map) {
            out.number(MAP).number(map.size());
            map.forEach((key, element) -> writeValue(out.text((String) key), element));
        } else {
            out.number(NULL);
        }
    }

    private static @Nullable Object readValue(ByteReader in) {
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
            default -> null;
        };
    }

    private static Map<String, Object> readMap(ByteReader in) {
        Map<String, Object> map = new LinkedHashMap<>();
        for (long left = in.number(); left > 0; left--) {
            map.put(in.text(), requireNonNull(readValue(in)));
        }
        return map;
    }
}
