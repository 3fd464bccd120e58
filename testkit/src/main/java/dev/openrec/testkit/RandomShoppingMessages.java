package dev.openrec.testkit;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Seeded traffic of a few users on a few items, with updates, retractions, dislikes and deleted items. */
public final class RandomShoppingMessages {
    public static final int ITEMS = 14;

    private final Random random;
    private final String prefix;

    /** Users, scenes and event ids start with {@code prefix}. Items are shared. */
    public RandomShoppingMessages(long seed, String prefix) {
        this.random = new Random(seed);
        this.prefix = prefix;
    }

    /**
     * Returns events at twenty distinct times, {@code stepSeconds} apart from {@code from} on, so that many share a
     * second.
     */
    public List<String> events(int count, long from, int stepSeconds) {
        return Stream.generate(() -> event(count, from + (long) stepSeconds * random.nextInt(20)))
                .limit(count)
                .toList();
    }

    public List<String> items(int count) {
        return Stream.generate(() -> TestMessages.envelope(
                        "item",
                        random.nextInt(4) == 0 ? "DELETE" : "INSERT",
                        10 + random.nextInt(1000),
                        TestJson.object()
                                .put("id", item())
                                .put("category", oneOf("books", "films", "games", " "))
                                .put("tags", oneOf("gore", "new, gore", "new", ""))
                                .toString()))
                .limit(count)
                .toList();
    }

    private String event(int count, long time) {
        ObjectNode data = TestJson.object().put("eventId", prefix + "shop" + random.nextInt(2 * count));
        if (random.nextInt(12) == 0) {
            return TestMessages.envelope("event", "DELETE", random.nextInt(1000), data.toString());
        }
        String type = random.nextInt(20) == 0
                ? oneOf("dislike", "DISLIKE")
                : oneOf("click", "click", "click", "click", "expose", "collect", "buy", "cart");
        data.put("userId", prefix + "shopper" + random.nextInt(4))
                .put("itemId", item())
                .put("type", type)
                .put("time", Long.toString(time))
                .put(
                        "value",
                        TestJson.quoted(
                                oneOf("1", "{'id':'" + item() + "'}", "{'category':'films'}", "{'tags':['gore']}")));
        if (!prefix.isEmpty() || random.nextInt(8) > 0) {
            data.put("scene", prefix + oneOf("home", "home", "home", "search"));
        }
        if (random.nextInt(3) == 0) {
            data.putObject("extFields").putObject("_openrecItemContext").put("category", oneOf("books", "toys"));
        }
        return TestMessages.envelope("event", "INSERT", random.nextInt(1000), data.toString());
    }

    private String item() {
        return "p" + random.nextInt(ITEMS);
    }

    private String oneOf(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
