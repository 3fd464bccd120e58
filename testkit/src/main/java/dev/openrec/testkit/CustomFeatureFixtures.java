package dev.openrec.testkit;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.TreeSet;
import java.util.function.BiFunction;

/** Custom features that cover every operator, each with its catalog declaration and an independent recount. */
public final class CustomFeatureFixtures {
    private static final long DAY = 86_400;
    private static final List<Added> ALL = List.of(
            added(
                    "event_click_count_3d",
                    "type",
                    "'count','window_seconds':259200,'filter':{'type':'click'}",
                    (events, asOf) -> FeatureRecount.of("click", FeatureRecount.since(events, asOf - 3 * DAY))
                            .size()),
            added(
                    "wants_last_45d",
                    "type",
                    "'count','window_seconds':3888000,'filter':{'type':['collect','buy']}",
                    (events, asOf) -> FeatureRecount.of("buy", FeatureRecount.since(events, asOf - 45 * DAY))
                                    .size()
                            + FeatureRecount.of("collect", FeatureRecount.since(events, asOf - 45 * DAY))
                                    .size()),
            added(
                    "stay_seconds_14d",
                    "value",
                    "'sum','window_seconds':1209600,'filter':{'type':'stay'}",
                    (events, asOf) -> FeatureRecount.sum(FeatureRecount.values(
                            FeatureRecount.of("stay", FeatureRecount.since(events, asOf - 14 * DAY))))),
            added(
                    "spent",
                    "price",
                    "'sum','filter':{'type':'buy'}",
                    (events, asOf) -> FeatureRecount.sum(FeatureRecount.priced(FeatureRecount.of("buy", events)))),
            added(
                    "value_mean_90d",
                    "value",
                    "'mean','window_seconds':7776000",
                    (events, asOf) ->
                            FeatureRecount.mean(FeatureRecount.values(FeatureRecount.since(events, asOf - 90 * DAY)))),
            added(
                    "buy_per_expose_10d",
                    "type",
                    "'ratio','numerator_type':'buy','denominator_type':'expose','window_seconds':864000",
                    (events, asOf) -> FeatureRecount.ratio(
                            FeatureRecount.of("buy", FeatureRecount.since(events, asOf - 10 * DAY))
                                    .size(),
                            FeatureRecount.of("expose", FeatureRecount.since(events, asOf - 10 * DAY))
                                    .size())),
            added(
                    "value_max",
                    "value",
                    "'max'",
                    (events, asOf) -> FeatureRecount.values(events).stream()
                            .max(BigDecimal::compareTo)
                            .orElse(BigDecimal.ZERO)),
            added(
                    "click_price_min",
                    "price",
                    "'min','filter':{'type':'click'}",
                    (events, asOf) -> FeatureRecount.priced(FeatureRecount.of("click", events)).stream()
                            .min(BigDecimal::compareTo)
                            .orElse(BigDecimal.ZERO)),
            added(
                    "last_buy_time",
                    "time",
                    "'max','filter':{'type':'buy'}",
                    (events, asOf) -> FeatureRecount.of("buy", events).stream()
                            .mapToLong(RecountMessage::time)
                            .max()
                            .orElse(0)),
            added(
                    "category_count",
                    "category",
                    "'distinct_count'",
                    (events, asOf) -> FeatureRecount.distinct(events, event -> event.contextOrTopLevel("category"))),
            added(
                    "price_count",
                    "price",
                    "'distinct_count'",
                    (events, asOf) -> new TreeSet<>(FeatureRecount.priced(events)).size()),
            added(
                    "click_days",
                    "time",
                    "'distinct_count','expression':'floor(time/86400)','filter':{'type':'click'}",
                    (events, asOf) -> FeatureRecount.distinct(
                            FeatureRecount.of("click", events), event -> "" + event.time() / DAY)));

    private record Added(String name, String members, BiFunction<List<RecountMessage>, Long, Number> recount) {}

    private CustomFeatureFixtures() {}

    public static List<String> names() {
        return ALL.stream().map(Added::name).toList();
    }

    /** Returns a catalog that adds all these features to users, items and sessions. */
    public static TestCatalogBuilder asVersion(int version) throws IOException {
        TestCatalogBuilder catalog = TestCatalogBuilder.asVersion(version);
        for (String kind : List.of("user", "item", "session")) {
            ALL.forEach(feature -> catalog.add(kind + "." + feature.name(), feature.members()));
        }
        return catalog;
    }

    static void recount(ObjectNode features, List<RecountMessage> events, long asOf) {
        ALL.forEach(feature -> features.put(
                feature.name(), feature.recount().apply(events, asOf).doubleValue()));
    }

    private static Added added(
            String name, String field, String operator, BiFunction<List<RecountMessage>, Long, Number> recount) {
        return new Added(
                name, "'source':{'field':'%s'},'aggregation':{'operator':%s}".formatted(field, operator), recount);
    }
}
