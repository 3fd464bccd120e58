package dev.openrec.catalog.drift;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.catalog.CatalogFile;
import dev.openrec.core.catalog.DriftFinding;
import dev.openrec.core.feature.CatalogStamp;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.snapshot.StoredSnapshot;
import dev.openrec.serving.redis.RedisReader;
import dev.openrec.serving.redis.connection.RedisAddress;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Holds a sample of the served snapshots against a catalog. SCAN gives keys in the order of their hashes. */
final class RedisSnapshotDriftCheck {
    static final String NAME = "redis";

    /** A snapshot can take megabytes. */
    private static final int READ_AT_ONCE = 8;
    /** How many times the sample's size to look through, for a kind that is rare. */
    private static final int SEARCH_FACTOR = 100;

    private static final int NAMES_SHOWN = 10;
    private static final String REWRITE = "With this catalog in use, run 'openrec backfill'; stop any job that has"
            + " another. Keys that history does not name go only with 'openrec verify --prune'.";

    private final CatalogFile catalog;
    private final int sizePerKind;
    private final Map<Fault, List<String>> keysByFault = new LinkedHashMap<>();

    private record Fault(String kind, String detail) {}

    RedisSnapshotDriftCheck(CatalogFile catalog, int sizePerKind) {
        this.catalog = catalog;
        this.sizePerKind = sizePerKind;
    }

    DriftCheckResult run(RedisAddress redis) {
        int sampled = 0;
        try (RedisReader reader = new RedisReader(redis)) {
            for (Map.Entry<EntityKind, Set<String>> ofKind : sample(reader).entrySet()) {
                List<String> keys = List.copyOf(ofKind.getValue());
                List<String> columns = catalog.columnsOf(ofKind.getKey());
                for (int from = 0; from < keys.size(); from += READ_AT_ONCE) {
                    List<RedisReader.StringValue> values =
                            reader.readStrings(keys.subList(from, Math.min(keys.size(), from + READ_AT_ONCE)));
                    for (int i = 0; i < values.size(); i++) {
                        if (values.get(i).exists()) {
                            sampled++;
                            check(keys.get(from + i), values.get(i).bytes(), columns);
                        }
                    }
                }
            }
        }
        if (sampled == 0) {
            throw new OpenrecException(redis + " holds no snapshot. If it was wiped, 'openrec rebuild' restores it.");
        }
        String ofSample = " of " + sampled + " sampled snapshots, such as ";
        return DriftCheckResult.of(
                NAME,
                sampled + " sampled snapshots in " + redis,
                keysByFault.entrySet().stream()
                        .map(found -> new DriftFinding(
                                found.getKey().kind(),
                                found.getValue().size()
                                        + ofSample
                                        + found.getValue().get(0),
                                found.getKey().detail(),
                                REWRITE))
                        .toList());
    }

    private Map<EntityKind, Set<String>> sample(RedisReader reader) {
        Map<EntityKind, Set<String>> sample = new EnumMap<>(EntityKind.class);
        Stream.of(EntityKind.values()).forEach(kind -> sample.put(kind, new TreeSet<>()));
        long seen = 0;
        for (Iterator<List<String>> pages = reader.scanKeys(RedisKeys.ANY_SNAPSHOT);
                pages.hasNext()
                        && seen < (long) SEARCH_FACTOR * sizePerKind
                        && sample.values().stream().anyMatch(keys -> keys.size() < sizePerKind); ) {
            for (String key : pages.next()) {
                seen++;
                RedisKeys.entityOf(key)
                        .map(entity -> requireNonNull(sample.get(entity.kind())))
                        .filter(keys -> keys.size() < sizePerKind)
                        .ifPresent(keys -> keys.add(key));
            }
        }
        return sample;
    }

    private void check(String key, byte[] json, List<String> columns) {
        StoredSnapshot snapshot = StoredSnapshot.parse(json).orElse(null);
        if (snapshot == null) {
            add("not-a-snapshot", "not a snapshot's JSON", key);
            return;
        }
        CatalogStamp stamp = snapshot.stamp();
        if (!stamp.equals(catalog.stamp())) {
            add("other-stamp", stamp.sha256().isEmpty() ? "no stamp" : "stamped " + stamp, key);
        }
        Set<String> extra = snapshot.columns();
        List<String> missing =
                columns.stream().filter(column -> !extra.contains(column)).toList();
        columns.forEach(extra::remove);
        if (!missing.isEmpty()) {
            add("missing-columns", "missing " + listed(missing), key);
        }
        if (!extra.isEmpty()) {
            add("extra-columns", "extra " + listed(extra), key);
        }
        if (!snapshot.hasRecentStats()) {
            add("no-recent-stats", "no recentEventStats, so rank-engine cannot refresh its windows", key);
        }
    }

    private void add(String kind, String detail, String key) {
        keysByFault
                .computeIfAbsent(new Fault(kind, detail), first -> new ArrayList<>())
                .add(key);
    }

    private static String listed(Collection<String> names) {
        return (names.size() == 1 ? "column " : "columns ")
                + names.stream().limit(NAMES_SHOWN).collect(Collectors.joining(", "))
                + (names.size() > NAMES_SHOWN ? " and " + (names.size() - NAMES_SHOWN) + " more" : "");
    }
}
