package dev.openrec.core.codec;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.List;

/** Serializes an entity's feature values. Most values are small whole numbers, which take one byte each. */
public final class FeatureValueCodec {
    private static final int FRACTION = 1;
    private static final int TEXT = 3;

    private FeatureValueCodec() {}

    /** Each value is a Double or a String. The values must end the record, because {@link #read} reads to the end. */
    public static ByteWriter write(ByteWriter out, List<Object> values) {
        for (Object value : values) {
            if (!(value instanceof Double number)) {
                out.number(TEXT).text((String) value);
            } else if (Double.compare(number, number.intValue()) == 0) {
                out.number(2L * number.intValue());
            } else {
                out.number(FRACTION).fixed(Double.doubleToLongBits(number));
            }
        }
        return out;
    }

    public static List<Object> read(ByteReader in) {
        List<Object> values = new ArrayList<>(64);
        while (in.hasMore()) {
            long head = in.number();
            if (head == TEXT) {
                values.add(in.text());
            } else {
                values.add(head == FRACTION ? Double.longBitsToDouble(in.fixed()) : head / 2.0);
            }
        }
        return values;
    }
}
