package dev.openrec.testkit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Definitions that use every operator in every way, and seeded messages that exercise them. */
public final class EveryOperatorFixture {
    private static final List<String> NUMERIC = List.of(
            "'op':'count'",
            "'op':'count','of':'price'",
            "'op':'count','half_life':'2h'",
            "'op':'sum','of':'value'",
            "'op':'sum','of':'ext.dwell','half_life':'1d'",
            "'op':'mean','of':'price'",
            "'op':'stddev','of':'ext.dwell'",
            "'op':'min','of':'value'",
            "'op':'max','of':'price'",
            "'op':'distinct_count','of':'item'",
            "'op':'percentile','of':'price','p':90",
            "'op':'percentile','of':'value','p':37.5",
            "'op':'time_since_last'",
            "'op':'ratio','of':['buys','clicks_2d']",
            "'op':'ratio','of':['decayed','buys']");
    private static final List<String> LISTING = List.of(
            "'op':'first','of':'item','k':3",
            "'op':'first','of':'ext.brand','k':2,'distinct':true",
            "'op':'first','of':'price'",
            "'op':'last','of':'item','k':5",
            "'op':'last','of':'value','k':4",
            "'op':'last','of':'item','k':4,'distinct':true",
            "'op':'last','of':'deviceId'",
            "'op':'top','of':'item','k':3",
            "'op':'top','of':'category'");

    private EveryOperatorFixture() {}

    /** Gives these kinds every operator, with and without a window, a filter and groups. JSON is valid YAML too. */
    public static JsonNode definitions(String... kinds) {
        List<String> entries = new ArrayList<>();
        for (String kind : kinds) {
            List<String> features = new ArrayList<>(List.of(
                    "'name':'buys','op':'count','where':{'type':'buy'}",
                    "'name':'clicks','op':'count','where':{'type':'click'},'window':['2d']",
                    "'name':'decayed','op':'count','half_life':'3d'"));
            for (String operator :
                    Stream.concat(NUMERIC.stream(), LISTING.stream()).toList()) {
                for (String window :
                        operator.contains("clicks_2d") ? List.of("") : List.of("", ",'window':['1h','3d']")) {
                    for (String filter : List.of("", ",'where':{'type':['click','buy'],'ext.brand':['a','b:c','d']}")) {
                        for (String by :
                                NUMERIC.contains(operator) ? List.of("", ",'by':'category','k':2") : List.of("")) {
                            features.add("'name':'f" + features.size() + "'," + operator + window + filter + by);
                        }
                    }
                }
            }
            features.forEach(feature -> entries.add("{'entity':'" + kind + "'," + feature + "}"));
        }
        ObjectNode file = (ObjectNode) TestJson.parse(TestJson.quoted(
                "{'entities':{'brand':['ext.brand'],'brand_user':['ext.brand','user']},'features':" + entries + "}"));
        file.withObjectProperty("entities").retain(kinds);
        return file;
    }

    /**
     * Returns shuffled inserts, repeats, updates and deletes of events in the five days up to {@code end}. Many events
     * share a second, and many lie exactly on a window's edge.
     */
    public static List<String> messages(long seed, int events, long end) {
        Random random = new Random(seed);
        List<String> lines = new ArrayList<>();
        for (int id = 0; id < events; id++) {
            long time = timeUpTo(end, random);
            long occurredAt = time;
            do {
                String data = eventData("e" + id, time, random);
                lines.add(
                        random.nextInt(6) == 0
                                ? TestMessages.delete("event", occurredAt * 1000, data)
                                : TestMessages.insert("event", occurredAt * 1000, data));
                if (random.nextInt(8) == 0) {
                    lines.add(lines.get(random.nextInt(lines.size())));
                }
                occurredAt += random.nextLong(1 + end - occurredAt);
                time = random.nextBoolean() ? time : timeUpTo(occurredAt, random);
            } while (random.nextInt(3) == 0);
        }
        Collections.shuffle(lines, random);
        return lines;
    }

    private static long timeUpTo(long end, Random random) {
        return end
                - (random.nextBoolean()
                        ? pick(random, 0L, 1L, 3599L, 3600L, 3601L, 259_200L, 259_201L)
                        : random.nextInt(432_000));
    }

    private static String eventData(String id, long time, Random random) {
        String context = pick(random, "", "'price':" + random.nextInt(40) + ".5,") + "'category':'"
                + pick(random, "x", "y", "z", "w", "") + "'";
        String ext = pick(random, "", "'brand':'a',", "'brand':'b:c',", "'brand':'d',", "'brand':'e',") + "'dwell':"
                + pick(random, "3", "'7.25'", "-2", "'soon'", "null");
        return "{'eventId':'%s','userId':'u%d','itemId':'i%d','sessionId':'s1','scene':'home','type':'%s','value':'%s','time':'%d','deviceId':'d%d',%s}"
                .formatted(
                        id,
                        random.nextInt(2),
                        random.nextInt(7),
                        pick(random, "click", "click", "buy", "expose"),
                        pick(random, "1", "2.50", "-3", "100", "x"),
                        time,
                        random.nextInt(3),
                        random.nextInt(4) == 0
                                ? context + ",'extFields':{" + ext + "}"
                                : "'extFields':{" + ext + ",'_openrecItemContext':{" + context + "}}");
    }

    @SafeVarargs
    private static <T> T pick(Random random, T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
