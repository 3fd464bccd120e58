package dev.openrec.core.feature;

import dev.openrec.core.feature.Formula.Aggregate;
import dev.openrec.core.feature.Formula.Distinct;
import dev.openrec.core.feature.Formula.Operator;
import dev.openrec.core.feature.Formula.Ratio;
import dev.openrec.core.feature.Formula.Sum;
import dev.openrec.core.feature.Formula.Time;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The 140 online behaviour features of OpenRec's catalog 18. */
public final class BuiltInFeatures {
    private static final Aggregate COUNT = new Aggregate(Operator.COUNT, ActionFilter.ALL, null);
    private static final Aggregate VALUE_SUM = new Aggregate(Operator.VALUE_SUM, ActionFilter.ALL, null);
    private static final Aggregate VALUE_MEAN = new Aggregate(Operator.VALUE_MEAN, ActionFilter.ALL, null);
    private static final Aggregate PRICE_MEAN = new Aggregate(Operator.PRICE_MEAN, ActionFilter.ALL, null);
    private static final Aggregate PRICE_STD = new Aggregate(Operator.PRICE_STD, ActionFilter.ALL, null);

    private static final Duration FIVE_MINUTES = Duration.ofMinutes(5);
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Duration DAY = Duration.ofDays(1);
    private static final Duration WEEK = Duration.ofDays(7);
    private static final Duration MONTH = Duration.ofDays(30);

    public static final Catalog CATALOG = Catalog.of(
            CatalogStamp.BUILT_IN,
            Map.of(
                    EntityKind.USER,
                            Stream.concat(behaviour("item").stream(), commerce().stream())
                                    .toList(),
                    EntityKind.ITEM, behaviour("user"),
                    EntityKind.SESSION, behaviour("item")),
            EventProjection.NONE);

    private BuiltInFeatures() {}

    private static List<Feature> behaviour(String counterpart) {
        return List.of(
                define("event_count", COUNT),
                define("event_count_1d", COUNT.within(DAY)),
                define("event_count_7d", COUNT.within(WEEK)),
                define("event_count_30d", COUNT.within(MONTH)),
                define("event_active_days", new Distinct(DistinctCountDimension.DAY)),
                define("event_unique_scene_count", new Distinct(DistinctCountDimension.SCENE)),
                define("event_unique_" + counterpart + "_count", new Distinct(DistinctCountDimension.COUNTERPART)),
                define("event_first_time", Time.FIRST),
                define("event_last_time", Time.LAST),
                define("event_recency_seconds", Time.SINCE_LAST),
                define("event_value_sum", VALUE_SUM),
                define("event_value_sum_5m", VALUE_SUM.within(FIVE_MINUTES)),
                define("event_value_sum_1h", VALUE_SUM.within(HOUR)),
                define("event_value_sum_24h", VALUE_SUM.within(DAY)),
                define("event_value_mean", VALUE_MEAN),
                define("event_expose_count", COUNT.of("expose")),
                define("event_expose_count_5m", COUNT.of("expose").within(FIVE_MINUTES)),
                define("event_expose_count_1h", COUNT.of("expose").within(HOUR)),
                define("event_expose_count_24h", COUNT.of("expose").within(DAY)),
                define("event_click_count", COUNT.of("click")),
                define("event_stay_count", COUNT.of("stay")),
                define("event_collect_count", COUNT.of("collect")),
                define("event_buy_count", COUNT.of("buy")),
                define("event_click_rate", share("click", "expose")),
                define("event_ctr", rate("click", "expose", COUNT)),
                define("event_ctr_1d", rate("click", "expose", COUNT.within(DAY))),
                define("event_ctr_7d", rate("click", "expose", COUNT.within(WEEK))),
                define("event_ctr_30d", rate("click", "expose", COUNT.within(MONTH))),
                define("event_collect_per_click", rate("collect", "click", COUNT)),
                define("event_collect_per_click_1d", rate("collect", "click", COUNT.within(DAY))),
                define("event_collect_per_click_7d", rate("collect", "click", COUNT.within(WEEK))),
                define("event_collect_per_click_30d", rate("collect", "click", COUNT.within(MONTH))),
                define("event_buy_per_click", rate("buy", "click", COUNT)),
                define("event_buy_per_click_1d", rate("buy", "click", COUNT.within(DAY))),
                define("event_buy_per_click_7d", rate("buy", "click", COUNT.within(WEEK))),
                define("event_buy_per_click_30d", rate("buy", "click", COUNT.within(MONTH))),
                define("event_buy_per_collect", rate("buy", "collect", COUNT)),
                define("event_buy_per_collect_1d", rate("buy", "collect", COUNT.within(DAY))),
                define("event_buy_per_collect_7d", rate("buy", "collect", COUNT.within(WEEK))),
                define("event_buy_per_collect_30d", rate("buy", "collect", COUNT.within(MONTH))));
    }

    private static List<Feature> commerce() {
        Aggregate clickPrice = PRICE_MEAN.of("click");
        Aggregate buyPrice = PRICE_MEAN.of("buy");
        return List.of(
                define("event_price_mean", PRICE_MEAN),
                define("event_price_std", PRICE_STD),
                define("event_expose_price_mean", PRICE_MEAN.of("expose")),
                define("event_expose_price_std", PRICE_STD.of("expose")),
                define("event_click_price_mean", clickPrice),
                define("event_click_price_mean_1d", clickPrice.within(DAY)),
                define("event_click_price_mean_7d", clickPrice.within(WEEK)),
                define("event_click_price_mean_30d", clickPrice.within(MONTH)),
                define("event_click_price_std", PRICE_STD.of("click")),
                define("event_collect_price_mean", PRICE_MEAN.of("collect")),
                define("event_collect_price_std", PRICE_STD.of("collect")),
                define("event_buy_price_mean", buyPrice),
                define("event_buy_price_mean_1d", buyPrice.within(DAY)),
                define("event_buy_price_mean_7d", buyPrice.within(WEEK)),
                define("event_buy_price_mean_30d", buyPrice.within(MONTH)),
                define("event_buy_price_std", PRICE_STD.of("buy")),
                define("event_buy_to_click_price_ratio", new Ratio(buyPrice, clickPrice)),
                define(
                        "event_recent_to_long_click_price_ratio",
                        new Ratio(clickPrice.within(DAY), clickPrice.within(MONTH))),
                new Feature.Preferred("preferred_categories", PreferenceAttribute.CATEGORY, 8),
                new Feature.Preferred("preferred_subcategories", PreferenceAttribute.SUBCATEGORY, 8));
    }

    private static Feature define(String name, Formula formula) {
        return new Feature.Numeric(name, formula);
    }

    private static Formula rate(String action, String perAction, Aggregate count) {
        return new Ratio(count.of(action), count.of(perAction));
    }

    private static Formula share(String action, String otherAction) {
        return new Ratio(COUNT.of(action), new Sum(COUNT.of(action), COUNT.of(otherAction)));
    }
}
