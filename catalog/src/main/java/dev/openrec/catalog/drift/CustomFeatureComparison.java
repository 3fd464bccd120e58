package dev.openrec.catalog.drift;

import dev.openrec.core.catalog.DriftFinding;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.FeatureField;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Compares a file of custom features with other definitions, such as those in use. */
final class CustomFeatureComparison {
    private CustomFeatureComparison() {}

    /** Returns a finding of this kind for each feature that differs.  */
    static List<DriftFinding> findings(String kind, LoadedCatalog file, LoadedCatalog expected, String remedy) {
        String other = expected.custom().name();
        if (file.custom()
                .definitions()
                .sha256()
                .equals(expected.custom().definitions().sha256())) {
            return List.of();
        }
        Map<String, String> inFile = definitionsIn(file.compile().catalog());
        List<DriftFinding> findings = new ArrayList<>();
        definitionsIn(expected.compile().catalog()).forEach((subject, wanted) -> {
            String found = inFile.remove(subject);
            if (!wanted.equals(found)) {
                String detail = (found == null ? "it is not in " : "it is " + found + " in ")
                        + file.custom().name() + ", and " + wanted + " in " + other;
                findings.add(new DriftFinding(kind, subject, detail, remedy));
            }
        });
        inFile.keySet()
                .forEach(subject -> findings.add(new DriftFinding(
                        kind, subject, "it is in " + file.custom().name() + ", but not in " + other, remedy)));
        return findings.isEmpty()
                ? List.of(new DriftFinding(
                        kind,
                        file.custom().name(),
                        "it orders or spells the same features differently from " + other,
                        remedy))
                : findings;
    }

    private static Map<String, String> definitionsIn(Catalog catalog) {
        Map<String, String> definitions = new LinkedHashMap<>();
        catalog.projection()
                .entities()
                .forEach(entity -> definitions.put(
                        "the entity " + entity.kind(),
                        entity.fields().stream()
                                .map(FeatureField::label)
                                .toList()
                                .toString()));
        for (EntityKind kind : catalog.kinds()) {
            catalog.featuresOf(kind)
                    .custom()
                    .forEach(feature -> definitions.put(
                            kind + "." + feature.name(), feature.formula().text()));
        }
        return definitions;
    }
}
