package dev.openrec.datasets.iceberg;

import dev.openrec.core.catalog.DriftFinding;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Finds the tables that an export has left unfinished, or that have lost their provenance. It starts no Spark. */
public record IcebergProvenanceCheck(IcebergDestination place) {
    private static final String REMEDY = "Run 'openrec export --format iceberg' again.";

    /** Checks the tables that were named, or else every pair that some table in the namespace says it is part of. */
    public List<DriftFinding> findings() {
        return place.callWithMaskedErrors("Cannot read", () -> {
            try (IcebergCatalogClient iceberg = new IcebergCatalogClient(place)) {
                return findingsIn(iceberg);
            }
        });
    }

    private List<DriftFinding> findingsIn(IcebergCatalogClient iceberg, List<String> pair) {
        List<DriftFinding> findings = new ArrayList<>();
        List<IcebergTableProvenance> whole = new ArrayList<>();
        for (String table : pair) {
            Optional<IcebergTableProvenance> found = iceberg.provenanceOf(table);
            if (found.isEmpty()) {
                findings.add(
                        new DriftFinding("missing-table", place.fullName(table), "there is no such table", REMEDY));
            } else if (!found.get().missingKeys().isEmpty()) {
                findings.add(new DriftFinding(
                        "no-provenance",
                        place.fullName(table),
                        "it lacks " + String.join(", ", found.get().missingKeys()),
                        REMEDY));
            } else {
                whole.add(found.get());
            }
        }
        if (whole.size() == 2 && !whole.get(0).equals(whole.get(1))) {
            List<String> keys = whole.get(0).differencesFrom(whole.get(1));
            findings.add(new DriftFinding(
                    "unequal-provenance",
                    place.fullName(pair.get(0)),
                    "it differs from " + pair.get(1) + " in " + String.join(", ", keys) + "; the first is "
                            + whole.get(0).properties().get(keys.get(0)) + " here, and "
                            + whole.get(1).properties().get(keys.get(0)) + " there",
                    REMEDY));
        }
        return findings;
    }

    private List<DriftFinding> findingsIn(IcebergCatalogClient iceberg) {
        List<String> named = IcebergDestination.KINDS.stream().map(place::table).toList();
        Set<List<String>> pairs = new LinkedHashSet<>();
        if (place.tables().isEmpty()) {
            Map<String, List<String>> claims = new TreeMap<>();
            iceberg.tables()
                    .forEach(table -> iceberg.provenanceOf(table)
                            .map(IcebergTableProvenance::tables)
                            .filter(pair -> pair.size() == 2)
                            .ifPresent(pair -> claims.put(table, pair)));
            claims.forEach((table, pair) -> {
                // A later export, under other names, has given its partner a new one. No rerun would mend the old pair.
                boolean leftBehind = pair.stream()
                        .anyMatch(partner -> !claims.getOrDefault(partner, pair).equals(pair)
                                && iceberg.writtenAtMillis(partner) > iceberg.writtenAtMillis(table));
                if (!leftBehind) {
                    pairs.add(pair);
                }
            });
        }
        if (pairs.isEmpty()) {
            pairs.add(named);
        }
        return pairs.stream()
                .flatMap(pair -> findingsIn(iceberg, pair).stream())
                .distinct()
                .toList();
    }
}
