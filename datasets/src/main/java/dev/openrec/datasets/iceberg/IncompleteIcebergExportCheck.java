package dev.openrec.datasets.iceberg;

import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.catalog.DriftFinding;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Finds Iceberg tables that an export left unfinished, or that have lost their provenance. It does not start Spark. */
public record IncompleteIcebergExportCheck(IcebergDestination destination) {
    private static final String REMEDY = "Run 'openrec export " + OptionNameInMessage.FORMAT + " iceberg' again.";

    public IncompleteIcebergExportCheck {
        destination.checkTables(IcebergDestination.KINDS);
    }

    /**
     * Checks the tables that the user named. If none was named, checks every pair of user and item tables that the
     * provenance of a table in the namespace mentions.
     */
    public List<DriftFinding> findings() {
        return destination.callWithMaskedErrors("Cannot read", () -> {
            try (IcebergCatalogClient iceberg = new IcebergCatalogClient(destination)) {
                return findingsIn(iceberg);
            }
        });
    }

    private List<DriftFinding> findingsIn(IcebergCatalogClient iceberg, List<String> pair) {
        List<DriftFinding> findings = new ArrayList<>();
        List<IcebergTableProvenance> complete = new ArrayList<>();
        for (String table : pair) {
            Optional<IcebergTableProvenance> found = iceberg.provenanceOf(table);
            if (found.isEmpty()) {
                findings.add(new DriftFinding(
                        "missing-table", destination.fullName(table), "there is no such table", REMEDY));
            } else if (!found.get().missingKeys().isEmpty()) {
                findings.add(new DriftFinding(
                        "no-provenance",
                        destination.fullName(table),
                        "it lacks " + String.join(", ", found.get().missingKeys()),
                        REMEDY));
            } else {
                complete.add(found.get());
            }
        }
        if (complete.size() == 2 && !complete.get(0).equals(complete.get(1))) {
            List<String> keys = complete.get(0).differencesFrom(complete.get(1));
            findings.add(new DriftFinding(
                    "unequal-provenance",
                    destination.fullName(pair.get(0)),
                    "it differs from " + pair.get(1) + " in " + String.join(", ", keys) + "; the first is "
                            + complete.get(0).properties().get(keys.get(0)) + " here, and "
                            + complete.get(1).properties().get(keys.get(0)) + " there",
                    REMEDY));
        }
        return findings;
    }

    private List<DriftFinding> findingsIn(IcebergCatalogClient iceberg) {
        List<String> named =
                IcebergDestination.KINDS.stream().map(destination::table).toList();
        Set<List<String>> pairs = new LinkedHashSet<>();
        if (destination.tables().isEmpty()) {
            Map<String, List<String>> pairByTable = new TreeMap<>();
            iceberg.tables()
                    .forEach(table -> iceberg.provenanceOf(table)
                            .map(IcebergTableProvenance::tables)
                            .filter(pair -> pair.size() == 2)
                            .ifPresent(pair -> pairByTable.put(table, pair)));
            pairByTable.forEach((table, pair) -> {
                // A later export has paired this table's partner with a different table. Running an export again would
                // not repair the old pair, so the old pair is not reported.
                boolean superseded = pair.stream()
                        .anyMatch(partner ->
                                !pairByTable.getOrDefault(partner, pair).equals(pair)
                                        && iceberg.writtenAtMillis(partner) > iceberg.writtenAtMillis(table));
                if (!superseded) {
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
