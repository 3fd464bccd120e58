package dev.openrec.testkit;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** Generates {@code examples/history}: a month in a made-up bookshop. */
public final class SampleHistoryGenerator {
    private static final long START = Instant.parse("2026-09-01T00:00:00Z").getEpochSecond();
    private static final long DAY = 86_400;
    private static final int USERS = 6;
    private static final int ITEMS = 12;
    private static final List<String> SHELVES =
            List.of("fiction/crime", "fiction/fantasy", "science/space", "food/baking");

    private final Random random = new Random(1);
    private final Map<String, String> files = new TreeMap<>();
    private int events;

    private SampleHistoryGenerator() {}

    /** The content of each file, by its path in the history folder. */
    public static Map<String, String> files() {
        SampleHistoryGenerator sample = new SampleHistoryGenerator();
        sample.profiles();
        for (int day = 0; day < 30; day++) {
            for (int visit = sample.random.nextInt(4); visit >= 0; visit--) {
                sample.visit(START + day * DAY + sample.random.nextInt(80_000));
            }
        }
        sample.irregularities();
        return sample.files;
    }

    private void profiles() {
        for (int user = 1; user <= USERS; user++) {
            add(
                    "user",
                    START,
                    TestMessages.insert(
                            "user", START * 1000, "{'id':'u%s','registerTime':'%s'}".formatted(user, START)));
        }
        for (int item = 1; item <= ITEMS; item++) {
            String data = "{'id':'i%s','title':'Book %s',%s,'scene':'home','status':1,'pubTime':'%s'}"
                    .formatted(item, item, shelf(item), START + item);
            add("item", START, TestMessages.insert("item", START * 1000, data));
        }
    }

    private void visit(long start) {
        int user = 1 + Math.min(random.nextInt(USERS), random.nextInt(USERS));
        String session = "s" + (events + 1);
        long time = start;
        for (int shown = 2 + random.nextInt(3); shown > 0; shown--) {
            int item = 1 + random.nextInt(ITEMS);
            for (String action : List.of("expose", "click", "stay", "collect", "buy")) {
                time += 1 + random.nextInt(20);
                String data =
                        ("{'eventId':'e%s','userId':'u%s','itemId':'i%s','sessionId':'%s','scene':'home','type':'%s',"
                                        + "'value':'%s','time':'%s','extFields':{'_openrecItemContext':{%s,'price':%s.5}}}")
                                .formatted(
                                        ++events,
                                        user,
                                        item,
                                        session,
                                        action,
                                        action.equals("stay") ? 5 + random.nextInt(60) : 1,
                                        time,
                                        shelf(item),
                                        6 + item);
                add("event", time, TestMessages.insert("event", time * 1000, data));
                if (random.nextInt(100) < (action.equals("expose") ? 60 : 35)) {
                    break;
                }
            }
        }
    }

    /** Adds the irregularities of real history: a duplicate, a retraction and a deleted item. */
    private void irregularities() {
        add(
                "event",
                START,
                requireNonNull(files.get(path("event", START)))
                        .lines()
                        .findFirst()
                        .orElseThrow());
        long later = START + 20 * DAY;
        add("event", later, TestMessages.delete("event", later * 1000, "{'eventId':'e2'}"));
        add("item", later, TestMessages.delete("item", later * 1000, "{'id':'i12'}"));
    }

    private void add(String entityType, long time, String message) {
        files.merge(path(entityType, time), message + "\n", String::concat);
    }

    private static String path(String entityType, long time) {
        return entityType + "/dt=" + LocalDate.ofEpochDay(time / DAY) + "/part-0.jsonl";
    }

    private static String shelf(int item) {
        String[] names = SHELVES.get(item % SHELVES.size()).split("/", 2);
        return "'category':'%s','subcategory':'%s'".formatted(names[0], names[1]);
    }
}
