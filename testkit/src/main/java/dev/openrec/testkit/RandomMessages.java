package dev.openrec.testkit;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Seeded messages that collide often: few ids, few occurrence times, and event times on the windows' edges. */
public final class RandomMessages {
    private static final long[] EDGES = {0, 300, 3600, 86_400, 604_800, 2_592_000, 5_184_000, -3600};

    private static final Pattern OWN_TIME = Pattern.compile("\"time\":\"([0-9]{10})\"");

    /** Stands for the start of an escape that spells half of a surrogate pair. */
    private static final String HALF_PAIR = "<half>";

    private final Random random;

    /** A second generator, which chooses time units, Kafka positions and invalid names. */
    private final Random spelling;

    private final long now;
    private final String prefix;

    /** Every id starts with {@code prefix}, so that several sets of messages can share one history. */
    public RandomMessages(long seed, long now, String prefix) {
        this.random = new Random(seed);
        this.spelling = new Random(~seed * 0x9E3779B97F4A7C15L);
        this.now = now;
        this.prefix = prefix;
    }

    public List<String> events(int count) {
        return Stream.generate(() -> event(count)).limit(count).toList();
    }

    /**
     * Returns events of the user {@code u} and the item {@code i}, with about as many types as a snapshot can list, and
     * more categories than fit in one state cell. Many of the events are replaced or deleted.
     */
    public List<String> eventsOfManyNames(int count) {
        int types = 5 + random.nextInt(12);
        return Stream.generate(() -> {
                    String type = random.nextBoolean()
                            ? "t\"".repeat(60) + random.nextInt(types)
                            : oneOf("expose", "click", "buy", "stay", "");
                    ObjectNode data = TestJson.object()
                            .put("eventId", prefix + "e" + random.nextInt(count / 2))
                            .put("userId", prefix + "u")
                            .put("itemId", prefix + "i")
                            .put("type", type)
                            .put("value", random.nextInt(3))
                            .put("time", Math.min(now, seconds()));
                    data.putObject("extFields")
                            .putObject("_openrecItemContext")
                            .put("category", "c".repeat(900) + random.nextInt(40))
                            .put("price", random.nextInt(50));
                    return wrapped("event", data);
                })
                .limit(count)
                .toList();
    }

    /** Returns events whose {@code occurredAt} is before, at or long after the event time, for point-in-time tests. */
    public List<String> eventsKnownOverTime(int count) {
        return events(count).stream()
                .map(message -> {
                    Matcher own = OWN_TIME.matcher(message);
                    long second = own.find() && random.nextBoolean()
                            ? Long.parseLong(own.group(1)) + random.nextInt(3) - 1
                            : seconds();
                    long millis = second * 1000 + random.nextInt(2) * 999L;
                    return message.replaceFirst("(?<=\"occurredAt\":)[1-3]", inAnyUnit(millis))
                            .replaceFirst("(?<=\"kafkaTimestamp\":)[1-3]", Long.toString(millis));
                })
                .toList();
    }

    /**
     * Returns epoch seconds at or next to the moments when a message became known, an event happened, or an event left
     * a window.
     */
    public List<Long> momentsAround(List<String> messages, int count) {
        List<Long> times = RecountMessage.valid("event", messages).stream()
                .flatMap(entry -> Stream.of(entry.time(), entry.knownAt()))
                .filter(time -> Math.abs(time - now) < 10_000_000)
                .toList();
        return Stream.generate(() -> times.get(random.nextInt(times.size()))
                        + (random.nextInt(3) == 0 ? EDGES[random.nextInt(EDGES.length)] : 0)
                        + random.nextInt(3)
                        - 1)
                .limit(count)
                .toList();
    }

    public List<String> profiles(String entityType, int count) {
        return Stream.generate(() -> profile(entityType)).limit(count).toList();
    }

    /** The same messages in another order, some of them several times. */
    public List<String> shuffledWithRepeats(List<String> messages) {
        List<String> copy = new ArrayList<>(messages);
        for (int repeats = random.nextInt(messages.size() + 1); repeats > 0; repeats--) {
            copy.add(messages.get(random.nextInt(messages.size())));
        }
        Collections.shuffle(copy, random);
        return copy;
    }

    private String event(int count) {
        ObjectNode data = TestJson.object();
        if (random.nextInt(5) > 0) {
            data.put("eventId", prefix + "e" + random.nextInt(count * 2 / 3 + 1));
            if (random.nextInt(15) == 0) {
                return TestMessages.envelope("event", "DELETE", random.nextInt(4), data.toString());
            }
        }
        String type = oneOf("expose", "expose", "click", "click", "buy", "collect", "stay", "Click", "DisLike", "");
        data.put("userId", prefix + oneOf("u1", "u2", "u3", "用户 {4}", " "))
                .put("itemId", prefix + oneOf("i1", "i2", "i3", "i:4", "i😀"))
                .put("value", type.equals("DisLike") ? dislike() : number())
                .put("time", time());
        putUnlessEmpty(data, "type", type);
        putUnlessEmpty(data, "scene", oneOf("home", "home ", "search", " ", ""));
        putUnlessEmpty(data, "traceId", oneOf("t1", ""));
        putUnlessEmpty(data, "sessionId", oneOf(prefix + "s1", prefix + "s2", " ", ""));
        if (random.nextInt(4) > 0) {
            ObjectNode context = data.putObject("extFields").putObject("_openrecItemContext");
            context.put("category", "c" + random.nextInt(12)).put("subcategory", oneOf("a,b", " a", "B", " "));
            if (random.nextBoolean()) {
                context.put("price", BigDecimal.valueOf(random.nextInt(5000), 2));
            } else {
                putUnlessEmpty(context, "price", number());
            }
        }
        if (spelling.nextInt(60) == 0) {
            String field = List.of("eventId", "userId", "sessionId", "type").get(spelling.nextInt(4));
            data.put(field, prefix + (spelling.nextBoolean() ? "é".repeat(1025) : HALF_PAIR + spelling.nextInt(2)));
        }
        String message = wrapped("event", data).replace(HALF_PAIR, "\\ud80");
        return random.nextInt(40) == 0 ? message.substring(0, message.length() / 2) : message;
    }

    private String profile(String entityType) {
        ObjectNode data = TestJson.object().put("id", prefix + entityType.charAt(0) + random.nextInt(12));
        if (entityType.equals("item")) {
            putUnlessEmpty(data, "scene", oneOf(prefix + "home", prefix + "search", ""));
            String pubTime = oneOf("100", "200", "300", "soon", "");
            putUnlessEmpty(
                    data,
                    "pubTime",
                    pubTime.equals("300") ? inAnyUnit(1_700_000_000_000L + spelling.nextInt(3000)) : pubTime);
            putUnlessEmpty(data, "modifyTime", oneOf("150", ""));
        } else {
            putUnlessEmpty(data, "loginTime", oneOf("100", "200", ""));
        }
        return wrapped(entityType, data.put("extFields", random.nextInt(100)));
    }

    private String wrapped(String entityType, ObjectNode data) {
        String operation = oneOf("INSERT", "INSERT", "INSERT", "UPDATE", "DELETE", "");
        if (operation.isEmpty()) {
            return data.toString();
        }
        int occurredAt = random.nextInt(4);
        String envelope = TestMessages.envelope(entityType, operation, occurredAt, data.toString());
        return occurredAt == 0 && spelling.nextBoolean()
                ? TestMessages.withKafkaPosition(envelope, 1 + spelling.nextInt(3), spelling.nextInt(3))
                : envelope;
    }

    private String inAnyUnit(long millis) {
        return switch (spelling.nextInt(8)) {
            case 0 -> Long.toString(millis / 1000);
            case 1 -> millis + "999";
            case 2 -> millis + "999999";
            default -> Long.toString(millis);
        };
    }

    private long seconds() {
        return random.nextBoolean()
                ? now - EDGES[random.nextInt(EDGES.length)] + random.nextInt(3) - 1
                : now - random.nextInt(8_000_000);
    }

    private String time() {
        long seconds = seconds();
        return switch (random.nextInt(20)) {
            case 0 -> inAnyUnit(seconds * 1000 + 250);
            case 1 -> oneOf("-5", "100.5", "never", "100000000000000", "0", "1e2", "99999999999");
            default -> Long.toString(seconds);
        };
    }

    private String number() {
        return oneOf("1", "1", "0.1", "0.2", "-3.75", "12.50", "1e17", "-1e17", "1e-7", "2e18", "NaN", "0", "");
    }

    private String dislike() {
        return TestJson.quoted(
                oneOf("{'id':'i1'}", "{'category':' c1 ','tags':['a',' ','b ']}", "{'tags':['a']}", "{"));
    }

    private String oneOf(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private static void putUnlessEmpty(ObjectNode object, String name, String value) {
        if (!value.isEmpty()) {
            object.put(name, value);
        }
    }
}
