package dev.openrec.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;

/**
 * Generates event messages in time order. Each message depends only on the seed and its number, so it can be
 * regenerated.
 *
 * @param hotShare the fraction of events that are redirected to one hot item
 * @param brands how many brands the items have, in {@code extFields.brand}; 0 for none
 */
record BenchmarkWorkload(
        long seed, int size, Instant start, Instant end, double hotShare, BenchmarkPopulation population, int brands) {
    /** Each run of this many messages is split at random into two visits. */
    private static final int MESSAGES_IN_TWO_VISITS = 12;

    private static final List<String> SCENES = List.of("home", "search", "detail");
    private static final double REPEATS = 0.01;
    private static final double DELETES = 0.005;

    /** A producer's retry comes within this many messages. A delete may be of any earlier event. */
    private static final int RETRY_WITHIN = 1000;

    enum Kind {
        INSERT,
        REPEAT,
        DELETE
    }

    /** A generated message. {@code time} is the event's time in epoch seconds. */
    record GeneratedMessage(Kind kind, String user, String item, long time, byte[] json) {}

    BenchmarkWorkload(long seed, int size, Instant start, Instant end, double hotShare) {
        this(seed, size, start, end, hotShare, BenchmarkPopulation.PLAIN, 0);
    }

    BenchmarkWorkload withBrands(int count) {
        return new BenchmarkWorkload(seed, size, start, end, hotShare, population, count);
    }

    static BenchmarkWorkload upToNow(BenchmarkPopulation population, int size, int days) {
        Instant now = Instant.now();
        return new BenchmarkWorkload(1, size, now.minus(Duration.ofDays(days)), now, 0, population, 0);
    }

    static BenchmarkWorkload ofNinetyDays(int size, double hotShare) {
        Instant now = Instant.now();
        return new BenchmarkWorkload(1, size, now.minus(Duration.ofDays(90)), now, hotShare);
    }

    static GeneratedMessage clickOfNewUser() {
        String user = "new" + System.nanoTime();
        long now = Instant.now().getEpochSecond();
        String json = "{\"userId\":\"" + user + "\",\"itemId\":\"i1\",\"scene\":\"home\",\"type\":\"click\",\"time\":\""
                + now + "\"}";
        return new GeneratedMessage(Kind.INSERT, user, "i1", now, json.getBytes(UTF_8));
    }

    GeneratedMessage message(int number) {
        SplittableRandom random = randomFor(number);
        Kind kind = kindOf(number, random);
        return switch (kind) {
            case INSERT -> event(kind, number, millisOf(number));
            case DELETE -> event(kind, insertAtOrBefore(random.nextInt(number)), millisOf(number));
            case REPEAT -> {
                int first = insertAtOrBefore(number - 1 - random.nextInt(Math.min(number, RETRY_WITHIN)));
                yield event(kind, first, millisOf(first));
            }
        };
    }

    /** Writes the messages numbered {@code [from, to)} as history, with one file for each event day. */
    void writeHistory(Path history, int from, int to) throws IOException {
        Map<LocalDate, OutputStream> files = new HashMap<>();
        for (int number = from; number < to; number++) {
            GeneratedMessage sent = message(number);
            LocalDate day = LocalDate.ofInstant(Instant.ofEpochSecond(sent.time()), ZoneOffset.UTC);
            OutputStream file = files.get(day);
            if (file == null) {
                Path folder = Files.createDirectories(history.resolve("event/dt=" + day));
                file = new BufferedOutputStream(Files.newOutputStream(folder.resolve("part-" + from + ".jsonl")));
                files.put(day, file);
            }
            file.write(sent.json());
            file.write('\n');
        }
        for (OutputStream file : files.values()) {
            file.close();
        }
    }

    private int insertAtOrBefore(int number) {
        int insert = number;
        while (kindOf(insert, randomFor(insert)) != Kind.INSERT) {
            insert--;
        }
        return insert;
    }

    private static Kind kindOf(int number, SplittableRandom random) {
        double roll = random.nextDouble();
        if (number == 0 || roll >= REPEATS + DELETES) {
            return Kind.INSERT;
        }
        return roll < REPEATS ? Kind.REPEAT : Kind.DELETE;
    }

    private GeneratedMessage event(Kind kind, int number, long occurredAt) {
        SplittableRandom random = randomFor(number).split();
        boolean inVisit = population == BenchmarkPopulation.WIDE;
        int visit = inVisit ? firstMessageOfVisit(number) : number;
        String user = population.drawUser(inVisit ? randomFor(visit).split().split() : random);
        String session = inVisit ? "\",\"sessionId\":\"s" + visit : "";
        int item = random.nextDouble() < hotShare ? 0 : population.drawItem(random);
        String action = actionAt(random.nextInt(100));
        long time = millisOf(number) / 1000;
        int cents = 199 + item * 7919 % 20_000;
        String json = "{\"schemaVersion\":1,\"entityType\":\"event\",\"operation\":\""
                + (kind == Kind.DELETE ? "DELETE" : "INSERT") + "\",\"occurredAt\":" + occurredAt
                + ",\"data\":{\"eventId\":\"" + new UUID(random.nextLong(), random.nextLong())
                + "\",\"userId\":\"" + user + session + "\",\"itemId\":\"i" + item
                + "\",\"scene\":\"" + SCENES.get(random.nextInt(SCENES.size())) + "\",\"type\":\"" + action
                + "\",\"value\":\"" + (action.equals("stay") ? 1 + random.nextInt(300) : 1) + "\",\"time\":\"" + time
                + "\",\"position\":" + random.nextInt(20) + ",\"isLogin\":true"
                + ",\"extFields\":{" + (brands == 0 ? "" : "\"brand\":\"brand" + item % brands + "\",")
                + "\"_openrecItemContext\":{\"category\":\"category" + item % 30
                + "\",\"subcategory\":\"subcategory" + item % 150
                + "\",\"price\":" + BigDecimal.valueOf(cents, 2) + "}}}}";
        return new GeneratedMessage(kind, user, "i" + item, time, json.getBytes(UTF_8));
    }

    private int firstMessageOfVisit(int number) {
        int first = number - number % MESSAGES_IN_TWO_VISITS;
        int second = first + new SplittableRandom(~(seed << 32 | first)).nextInt(1, MESSAGES_IN_TWO_VISITS);
        return number < second ? first : second;
    }

    private static String actionAt(int percentile) {
        if (percentile < 88) {
            return percentile < 70 ? "expose" : "click";
        }
        if (percentile < 98) {
            return percentile < 95 ? "stay" : "collect";
        }
        return "buy";
    }

    private long millisOf(int number) {
        return start.toEpochMilli()
                + (long) ((double) Duration.between(start, end).toMillis() * number / size);
    }

    private SplittableRandom randomFor(int number) {
        return new SplittableRandom(seed << 32 | number);
    }
}
