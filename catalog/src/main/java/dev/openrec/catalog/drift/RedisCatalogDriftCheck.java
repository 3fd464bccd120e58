package dev.openrec.catalog.drift;

import dev.openrec.client.connection.RedisAddress;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.catalog.DriftFinding;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.CatalogStamp;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.Feature;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.snapshot.ParsedRedisSnapshot;
import dev.openrec.serving.redis.RedisReader;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Compares a sample of the snapshots in Redis with a catalog. The sample is the first keys that SCAN returns, which is
 * as good as random because SCAN goes in hash order.
 */
final class RedisCatalogDriftCheck {
    static final String NAME = "redis";

    /** Small, because one snapshot can take megabytes. */
    private static final int READ_AT_ONCE = 8;
    /** The scan gives up after this multiple of the sample size, even if a rare entity kind has too few keys. */
    private static final int SEARCH_FACTOR = 100;

    private static final int NAMES_SHOWN = 10;
    private static final String REWRITE = "With this catalog in use, run 'openrec backfill'; stop any job that uses"
            + " another catalog. Keys that history does not name are removed only by 'openrec verify "
            + OptionNameInMessage.PRUNE + "'.";

    private final LoadedCatalog catalog;
    private final Catalog compiled;
    private final int sizePerKind;
    private final Map<Fault, List<String>> keysByFault = new LinkedHashMap<>();
    private int sampled;

    private record Fault(String kind, String detail) {}

    RedisCatalogDriftCheck(LoadedCatalog catalog, int sizePerKind) {
        this.compiled = catalog.compile().catalog();
        this.catalog = catalog;
        this.sizePerKind = sizePerKind;
    }

    CatalogDriftCheckResult run(RedisAddress redis) {
        try (RedisReader reader = new RedisReader(redis)) {
            sample(reader).forEach((kind, keys) -> readAndCheck(reader, List.copyOf(keys), columnsOf(kind)));
        }
        if (sampled == 0) {
            throw new OpenrecException(redis + " holds no snapshot. If it was wiped, 'openrec rebuild' restores it.");
        }
        List<DriftFinding> findings = new ArrayList<>();
        keysByFault.forEach((fault, keys) -> {
            String subject = keys.size() + " of " + sampled + " sampled snapshots, such as " + keys.get(0);
            findings.add(new DriftFinding(fault.kind(), subject, fault.detail(), REWRITE));
        });
        return CatalogDriftCheckResult.of(NAME, sampled + " sampled snapshots in " + redis, findings);
    }

    private List<String> columnsOf(EntityKind kind) {
        return Stream.concat(
                        catalog.file().columnsOf(kind).stream(),
                        compiled.featuresOf(kind).custom().stream().map(Feature::name))
                .toList();
    }

    private Map<EntityKind, Set<String>> sample(RedisReader reader) {
        Map<EntityKind, Set<String>> sample = sample(reader, RedisKeys.ANY_SNAPSHOT, EntityKind.BUILT_IN);
        sample.putAll(sample(
                reader,
                RedisKeys.ANY_CUSTOM_ENTITY_SNAPSHOT,
                compiled.kinds().stream().filter(kind -> !kind.isBuiltIn()).toList()));
        return sample;
    }

    private Map<EntityKind, Set<String>> sample(RedisReader reader, String pattern, List<EntityKind> kinds) {
        Map<EntityKind, Set<String>> sample = new TreeMap<>();
        kinds.forEach(kind -> sample.put(kind, new TreeSet<>()));
        long seen = 0;
        for (Iterator<List<String>> pages = reader.scanKeys(pattern);
                !kinds.isEmpty()
                        && pages.hasNext()
                        && seen < (long) SEARCH_FACTOR * sizePerKind
                        && sample.values().stream().anyMatch(keys -> keys.size() < sizePerKind); ) {
            for (String key : pages.next()) {
                seen++;
                RedisKeys.entityOf(key)
                        .map(entity -> sample.get(entity.kind()))
                        .filter(keys -> keys.size() < sizePerKind)
                        .ifPresent(keys -> keys.add(key));
            }
        }
        return sample;
    }

    private void readAndCheck(RedisReader reader, List<String> keys, List<String> columns) {
        for (int from = 0; from < keys.size(); from += READ_AT_ONCE) {
            List<String> batch = keys.subList(from, Math.min(keys.size(), from + READ_AT_ONCE));
            List<RedisReader.StringValue> values = reader.readStrings(batch);
            for (int i = 0; i < batch.size(); i++) {
                if (values.get(i).exists()) {
                    sampled++;
                    check(batch.get(i), values.get(i).bytes(), columns);
                }
            }
        }
    }

    private void check(String key, byte[] json, List<String> columns) {
        ParsedRedisSnapshot snapshot = ParsedRedisSnapshot.parse(json).orElse(null);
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
        if (!snapshot.hasRecentStats()
                && RedisKeys.entityOf(key).orElseThrow().kind().isBuiltIn()) {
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
