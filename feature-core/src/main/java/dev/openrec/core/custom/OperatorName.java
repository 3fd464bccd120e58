package dev.openrec.core.custom;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The values of a feature's {@code op}, with the keys that each takes besides those that all take. */
enum OperatorName {
    COUNT("of", "by", "k", "half_life"),
    SUM("of", "by", "k", "half_life"),
    MEAN("of", "by", "k"),
    STDDEV("of", "by", "k"),
    MIN("of", "by", "k"),
    MAX("of", "by", "k"),
    DISTINCT_COUNT("of", "by", "k"),
    PERCENTILE("of", "p", "by", "k"),
    FIRST("of", "k", "distinct"),
    LAST("of", "k", "distinct"),
    TOP("of", "k"),
    TIME_SINCE_LAST("by", "k"),
    RATIO("of", "by", "k");

    private static final List<String> COMMON_KEYS = List.of("name", "entity", "op", "window", "where");

    @SuppressWarnings("ImmutableEnumChecker") // List.of returns an unmodifiable list.
    private final List<String> keys;

    OperatorName(String... keys) {
        this.keys = List.of(keys);
    }

    static List<String> words() {
        return Stream.of(values()).map(OperatorName::toString).toList();
    }

    boolean takes(String key) {
        return COMMON_KEYS.contains(key) || keys.contains(key);
    }

    /** Whether the operator gives a number for any field. The others list the field's values. */
    boolean isNumeric() {
        return takes("by");
    }

    boolean readsNumbers() {
        return isNumeric() && takes("of") && this != COUNT && this != DISTINCT_COUNT && this != RATIO;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
