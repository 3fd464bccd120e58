package dev.openrec.cli.settings;

import static dev.openrec.cli.settings.ArgumentParsers.require;

import dev.openrec.core.message.DislikeParser;
import dev.openrec.core.message.Strings;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.recall.model.ActionWeights;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The {@link Setting.Parser}s. No message repeats a value that could hold a password. */
final class SettingParsers {
    private static final int MAX_WEIGHTS = 100;

    private SettingParsers() {}

    static Setting.Parser<Integer> range(int min, int max) {
        String from = min == Integer.MIN_VALUE ? "" : " from " + min;
        return integer(min, max, "a whole number" + from + (max == Integer.MAX_VALUE ? "" : " to " + max));
    }

    static Setting.Parser<Integer> port() {
        return integer(1, 65_535, "a port number");
    }

    /** Accepts the name of any constant of the enum, in any case. An empty value means the default. */
    static <E extends Enum<E>> Setting.Parser<E> choiceOr(E defaultValue) {
        return (key, text) -> {
            List<String> names = new ArrayList<>();
            for (E choice : defaultValue.getDeclaringClass().getEnumConstants()) {
                if (choice.name().equalsIgnoreCase(text)) {
                    return choice;
                }
                names.add(choice.name().toLowerCase(Locale.ROOT));
            }
            require(text.isEmpty(), key + " must be " + String.join(", ", names).replaceFirst(", (\\w+)$", " or $1"));
            return defaultValue;
        };
    }

    /** Takes anything but "true" as false, as data-processor does. */
    static boolean lenientBoolean(String key, String text) {
        return Boolean.parseBoolean(text);
    }

    static boolean strictBoolean(String key, String text) {
        require(text.matches("(?i)true|false|"), key + " must be true or false");
        return Boolean.parseBoolean(text);
    }

    static String redisHost(String key, String text) {
        boolean isNameOrIpv6 = text.matches("[\\w.-]*|\\[?[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*]?");
        require(isNameOrIpv6, key + " takes only a host name; a URL goes in redis.url");
        return text;
    }

    static String brokers(String key, String text) {
        boolean wellFormed = Stream.of(text.split(","))
                .allMatch(broker -> broker.strip().matches("([\\w-]+://)?[\\w.:%\\[\\]-]+:[0-9]{1,5}"));
        require(wellFormed, "Kafka's address must look like HOST:PORT, or several of those joined by commas.");
        return text;
    }

    /** Accepts a prefix for Redis keys that none of openrec's other keys has. */
    static String keyPrefix(String key, String text) {
        require(
                text.matches("[\\w.-]{1,100}") && !RedisKeys.RESERVED_PREFIXES.contains(text),
                key + " must be a name of letters, digits, '_', '.' and '-', and none of "
                        + String.join(", ", RedisKeys.RESERVED_PREFIXES));
        return text;
    }

    static Duration flushInterval(String key, String text) {
        require(
                text.matches("(?i)0|[0-9]{1,6}\\s*(ms|s)"),
                key + " must be 0, or a whole number and ms or s, as in 500ms");
        long amount = Long.parseLong(text.replaceAll("\\D", ""));
        return text.matches("(?is).*ms") ? Duration.ofMillis(amount) : Duration.ofSeconds(amount);
    }

    static Set<String> names(String key, String text) {
        return Set.copyOf(splitAtCommas(text));
    }

    static ActionWeights actionWeights(String key, String text) {
        Map<String, Double> weights = new HashMap<>();
        for (String part : splitAtCommas(text)) {
            String[] pair = part.split("\\s*=\\s*", 2);
            double weight =
                    pair.length == 2 && pair[1].matches("[0-9]+(\\.[0-9]+)?") ? Double.parseDouble(pair[1]) : -1;
            boolean inRange = weight == 0 || (weight >= ActionWeights.MIN_WEIGHT && weight <= ActionWeights.MAX_WEIGHT);
            require(
                    inRange && !pair[0].isEmpty(),
                    key + " takes pairs such as click=1,cart=2.5, each weight 0 or from 0.1 to 100, not "
                            + Strings.quote(part) + ".");
            require(
                    weight == 0 || !DislikeParser.isDislike(pair[0]),
                    key + " cannot give a dislike a weight: it shows no interest.");
            require(weights.put(pair[0], weight) == null, key + " names " + Strings.quote(pair[0]) + " twice.");
        }
        require(
                weights.size() <= MAX_WEIGHTS,
                key + " may name up to " + MAX_WEIGHTS + " actions; * stands for the rest.");
        return ActionWeights.DEFAULT.with(weights);
    }

    private static Setting.Parser<Integer> integer(int min, int max, String expected) {
        return (key, text) -> {
            boolean inRange =
                    text.matches("-?[0-9]{1,10}") && Long.parseLong(text) >= min && Long.parseLong(text) <= max;
            require(inRange, key + " must be " + expected);
            return Integer.parseInt(text);
        };
    }

    private static List<String> splitAtCommas(String text) {
        return Stream.of(text.split(","))
                .map(String::strip)
                .filter(part -> !part.isEmpty())
                .toList();
    }
}
