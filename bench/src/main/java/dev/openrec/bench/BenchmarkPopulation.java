package dev.openrec.bench;

import java.util.SplittableRandom;

/** The users, items and visits of a workload. */
@SuppressWarnings("ImmutableEnumChecker") // A distribution never changes its array.
enum BenchmarkPopulation {
    /** Few entities with many events each, and no sessions. */
    PLAIN(new ZipfDistribution(20_000, 0.6), new ZipfDistribution(10_000, 1.0)),

    /** Closer to a real shop: many entities, and visits of 1 to 11 events that share a session id. */
    WIDE(new ZipfDistribution(300_000, 0.5), new ZipfDistribution(100_000, 0.9));

    private final ZipfDistribution users;
    private final ZipfDistribution items;

    BenchmarkPopulation(ZipfDistribution users, ZipfDistribution items) {
        this.users = users;
        this.items = items;
    }

    String drawUser(SplittableRandom random) {
        return "u" + users.draw(random);
    }

    int drawItem(SplittableRandom random) {
        return items.draw(random);
    }
}
