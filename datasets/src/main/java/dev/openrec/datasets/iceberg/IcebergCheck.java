package dev.openrec.datasets.iceberg;

import dev.openrec.core.catalog.Finding;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Finds the tables that an export has left unfinished, or that have lost their provenance. It starts no Spark. */
public record IcebergCheck(IcebergPlace place) {
    private static final String REMEDY = "Run 'openrec export --format iceberg' again.";

    /** Checks the tables that were named, or else every pair that some table in the namespace says it is part of. */
    public List<Finding> findings() {
        return place.reach("Cannot read", () -> {
            try (Lakehouse lakehouse = new Lakehouse(place)) {
                return findingsIn(lakehouse);
            }
        });
    }

    private List<Finding> findingsIn(Lakehouse lakehouse, List<String> pair) {
        List<Finding> findings = new ArrayList<>();
        List<Provenance> whole = new ArrayList<>();
        for (String table : pair) {
            Optional<Provenance> found = lakehouse.provenanceOf(table);
            if (found.isEmpty()) {
                findings.add(new Finding("missing-table", place.fullName(table), "there is no such table", REMEDY));
            } else if (!found.get().absent().isEmpty()) {
                findings.add(new Finding(
                        "no-provenance",
                        place.fullName(table),
                        "it lacks " + String.join(", ", found.get().absent()),
                        REMEDY));
            } else {
                whole.add(found.get());
            }
        }
        if (whole.size() == 2 && !whole.get(0).equals(whole.get(1))) {
            List<String> keys = whole.get(0).differencesFrom(whole.get(1));
            findings.add(new Finding(
                    "unequal-provenance",
                    place.fullName(pair.get(0)),
                    "it differs from " + pair.get(1) + " in " + String.join(", ", keys) + "; the first is "
                            + whole.get(0).properties().get(keys.get(0)) + " here, and "
                            + whole.get(1).properties().get(keys.get(0)) + " there",
                    REMEDY));
        }
        return findings;
    }

    private List<Finding> findingsIn(Lakehouse lakehouse) {
        List<String> named = IcebergPlace.KINDS.stream().map(place::table).toList();
        Set<List<String>> pairs = new LinkedHashSet<>();
        if (place.tables().isEmpty()) {
            Map<String, List<String>> claims = new TreeMap<>();
            lakehouse
                    .tables()
                    .forEach(table -> lakehouse
                            .provenanceOf(table)
                            .map(Provenance::tables)
                            .filter(pair -> pair.size() == 2)
                            .ifPresent(pair -> claims.put(table, pair)));
            claims.forEach((table, pair) -> {
                // A later export, under other names, has given its partner a new one. No rerun would mend the old pair.
                boolean leftBehind = pair.stream()
                        .anyMatch(partner -> !claims.getOrDefault(partner, pair).equals(pair)
                                && lakehouse.writtenAt(partner) > lakehouse.writtenAt(table));
                if (!leftBehind) {
                    pairs.add(pair);
                }
            });
        }
        if (pairs.isEmpty()) {
            pairs.add(named);
        }
        return pairs.stream()
                .flatMap(pair -> findingsIn(lakehouse, pair).stream())
                .distinct()
                .toList();
    }
}
