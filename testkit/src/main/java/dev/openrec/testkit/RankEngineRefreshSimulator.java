package dev.openrec.testkit;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Simulates how rank-engine recomputes windowed features from a snapshot's time buckets at its own clock. */
public final class RankEngineRefreshSimulator {
    private static final Pattern WINDOWED = Pattern.compile("event_(.+)_([0-9]+)([mhd])");
    private static final Map<String, Long> SECONDS_IN = Map.of("m", 60L, "h", 3600L, "d", 86_400L);
    private static final Map<String, String> SUMS =
            Map.of("count", "count", "expose_count", "count:expose", "value_sum", "value_sum");
    private static final Map<String, List<String>> QUOTIENTS = Map.of(
            "ctr", List.of("count:click", "count:expose"),
            "collect_per_click", List.of("count:collect", "count:click"),
            "buy_per_click", List.of("count:buy", "count:click"),
            "buy_per_collect", List.of("count:buy", "count:collect"),
            "click_price_mean", List.of("price_sum:click", "price_count:click"),
            "buy_price_mean", List.of("price_sum:buy", "price_count:buy"));

    private final JsonNode features;

    /**
     * For each statistic in the buckets, its running total up to each second. {@code recentEventTimeCounts} is under
     * "".
     */
    private final Map<String, TreeMap<Long, BigDecimal>> upTo = new HashMap<>();

    public RankEngineRefreshSimulator(JsonNode snapshot) {
        features = snapshot.path("features");
        snapshot.path("recentEventTimeCounts")
                .properties()
                .forEach(bucket -> add("", bucket.getKey(), bucket.getValue()));
        snapshot.path("recentEventStats")
                .properties()
                .forEach(bucket -> bucket.getValue()
                        .properties()
                        .forEach(entry -> add(entry.getKey(), bucket.getKey(), entry.getValue())));
        for (TreeMap<Long, BigDecimal> series : upTo.values()) {
            BigDecimal sum = BigDecimal.ZERO;
            for (Map.Entry<Long, BigDecimal> bucket : series.entrySet()) {
                sum = sum.add(bucket.getValue());
                bucket.setValue(sum);
            }
        }
    }

    /**
     * Returns the recomputed features. A count that rank-engine first derives from {@code recentEventTimeCounts}
     * appears a second time, with the suffix "*".
     */
    public Map<String, Double> at(long now) {
        Map<String, Double> values = new TreeMap<>();
        features.fieldNames().forEachRemaining(name -> {
            Matcher parts = WINDOWED.matcher(name);
            if (!parts.matches()) {
                return;
            }
            long start = now - Long.parseLong(parts.group(2)) * requireNonNull(SECONDS_IN.get(parts.group(3)));
            String sum = SUMS.get(parts.group(1));
            List<String> quotient = QUOTIENTS.get(parts.group(1));
            boolean inDays = parts.group(3).equals("d");
            if (sum != null) {
                values.put(name, sum(sum, start, now));
            } else if (quotient != null && inDays) {
                values.put(
                        name, FeatureRecount.ratio(sum(quotient.get(0), start, now), sum(quotient.get(1), start, now)));
            }
            if ("count".equals(sum) && inDays) {
                values.put(name + "*", sum("", start, now));
            }
        });
        if (values.containsKey("event_click_price_mean_1d")) {
            values.put(
                    "event_recent_to_long_click_price_ratio",
                    FeatureRecount.ratio(
                            values.get("event_click_price_mean_1d"),
                            values.getOrDefault("event_click_price_mean_30d", 0.0)));
        }
        return values;
    }

    /** Asserts that both snapshots give the same features at {@code now}, to a relative 1e-9. */
    public void assertSameAs(RankEngineRefreshSimulator expected, long now, String context) {
        Map<String, Double> found = at(now);
        Map<String, Double> wanted = expected.at(now);
        assertThat(found.keySet()).isNotEmpty().isEqualTo(wanted.keySet());
        wanted.forEach((name, value) -> {
            if (Math.abs(requireNonNull(found.get(name)) - value) > 1e-9 * Math.abs(value)) {
                throw new AssertionError(
                        context + ": at " + now + ", " + name + " is " + found.get(name) + ", not " + value);
            }
        });
    }

    private void add(String entry, String second, JsonNode value) {
        upTo.computeIfAbsent(entry, absent -> new TreeMap<>())
                .merge(Long.parseLong(second), value.decimalValue(), BigDecimal::add);
    }

    private double sum(String entry, long first, long last) {
        return upTo(entry, last).subtract(upTo(entry, first - 1)).doubleValue();
    }

    private BigDecimal upTo(String entry, long second) {
        Map.Entry<Long, BigDecimal> latest =
                upTo.getOrDefault(entry, new TreeMap<>()).floorEntry(second);
        return latest == null ? BigDecimal.ZERO : latest.getValue();
    }
}
