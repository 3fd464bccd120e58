package dev.openrec.cli.output;

import static dev.openrec.cli.output.HumanReadableFormats.isoTime;

import dev.openrec.core.message.DecimalText;
import dev.openrec.core.message.EpochTime;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Formats a feature's value for reading. {@code --json} has every digit. */
public final class FeatureValueText {
    private FeatureValueText() {}

    public static String of(String featureName, @Nullable Object value) {
        if (value instanceof Number number) {
            return rounded(featureName, number.doubleValue());
        } else if (value instanceof List<?> list) {
            return list.stream().map(element -> of("", element)).collect(Collectors.joining(", ", "[", "]"));
        } else if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .map(entry -> entry.getKey() + ": " + of("", entry.getValue()))
                    .collect(Collectors.joining(", ", "{", "}"));
        }
        return String.valueOf(value);
    }

    /** A time is also spelled out. */
    private static String rounded(String name, double value) {
        if (name.endsWith("_time") && value > 0 && value < EpochTime.SECONDS_LIMIT) {
            return (long) value + " (" + isoTime((long) value) + ")";
        }
        BigDecimal exact = BigDecimal.valueOf(value);
        BigDecimal rounded =
                Math.abs(value) < 1 ? exact.round(new MathContext(4)) : exact.setScale(4, RoundingMode.HALF_UP);
        return DecimalText.plain(rounded);
    }
}
