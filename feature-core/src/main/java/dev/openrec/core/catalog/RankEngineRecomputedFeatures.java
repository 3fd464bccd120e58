package dev.openrec.core.catalog;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.Feature;
import dev.openrec.core.feature.Formula;
import dev.openrec.core.message.EpochTime;
import java.math.BigInteger;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Describes which features rank-engine, OpenRec's ranking service, recomputes from a snapshot's time buckets when it
 * reads the snapshot. rank-engine chooses both the features and their formulas by name alone.
 */
public final class RankEngineRecomputedFeatures {
    /** The length of time that rank-engine expects a snapshot's buckets to cover. */
    public static final Duration BUCKET_SPAN = Duration.ofDays(30);

    /** rank-engine computes this feature as the ratio of two other features. */
    private static final String PRICE_TREND = "event_recent_to_long_click_price_ratio";

    private static final Pattern WINDOWED = Pattern.compile("(.+)_([0-9]+)([mhd])");
    private static final Pattern IN_ANY_UNIT = Pattern.compile("event_(count|expose_count|value_sum)");
    private static final Pattern IN_DAYS =
            Pattern.compile("event_(ctr|collect_per_click|buy_per_click|buy_per_collect|(click|buy)_price_mean)");
    private static final Map<String, Long> SECONDS_IN = Map.of("m", 60L, "h", 3600L, "d", EpochTime.SECONDS_PER_DAY);

    private RankEngineRecomputedFeatures() {}

    /** Whether rank-engine recomputes this feature at its own clock, rather than serving the published value. */
    public static boolean refreshes(String name) {
        return name.equals(PRICE_TREND)
                || name.equals("event_recency_seconds")
                || isRefreshedWindow(WINDOWED.matcher(name));
    }

    /** Describes the conflict, if rank-engine would recompute this feature with another formula. */
    static Optional<String> wrongRefreshOf(Feature feature, EntityKind kind) {
        if (feature.name().equals(PRICE_TREND)) {
            return Optional.of("rank-engine derives a feature of this name from two others");
        }
        Matcher name = WINDOWED.matcher(feature.name());
        if (!isRefreshedWindow(name)) {
            return Optional.empty();
        }
        BigInteger seconds = secondsIn(name);
        if (seconds.compareTo(BigInteger.valueOf(BUCKET_SPAN.toSeconds())) > 0) {
            return Optional.of("rank-engine recomputes a feature of this name from the snapshot's buckets, which go"
                    + " back only " + BUCKET_SPAN.toDays() + " days");
        }
        Formula assumed = assumedFor(name.group(1), Duration.ofSeconds(seconds.longValue()));
        return feature instanceof Feature.Numeric numeric && numeric.formula().equals(assumed)
                ? Optional.empty()
                : Optional.of("rank-engine recomputes a feature of this name as " + FormulaFormatter.of(assumed, kind)
                        + ", but it is defined as " + FormulaFormatter.of(feature, kind));
    }

    /** Returns the window, in seconds, that a suffix such as {@code _7d} implies. */
    static Optional<BigInteger> windowNamedBy(String name) {
        return Optional.of(WINDOWED.matcher(name))
                .filter(Matcher::matches)
                .map(RankEngineRecomputedFeatures::secondsIn);
    }

    private static BigInteger secondsIn(Matcher name) {
        return new BigInteger(name.group(2))
                .multiply(BigInteger.valueOf(requireNonNull(SECONDS_IN.get(name.group(3)))));
    }

    private static boolean isRefreshedWindow(Matcher name) {
        return name.matches()
                && (IN_ANY_UNIT.matcher(name.group(1)).matches()
                        || (name.group(3).equals("d")
                                && IN_DAYS.matcher(name.group(1)).matches()));
    }

    /** Returns rank-engine's formula, which is that of the built-in feature {@code stem} over the given window. */
    private static Formula assumedFor(String stem, Duration window) {
        Formula lifetime = BuiltInFeatures.CATALOG.featuresOf(EntityKind.USER).numeric().stream()
                .filter(feature -> feature.name().equals(stem))
                .findFirst()
                .orElseThrow()
                .formula();
        List<Formula.Aggregate> parts =
                lifetime.aggregates().map(part -> part.within(window)).toList();
        return parts.size() == 1 ? parts.get(0) : new Formula.Ratio(parts.get(0), parts.get(1));
    }
}
