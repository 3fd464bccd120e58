package dev.openrec.catalog.drift;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.catalog.CatalogFile;
import dev.openrec.core.catalog.DriftFinding;
import dev.openrec.core.catalog.FeatureDeclaration;
import dev.openrec.core.catalog.FlattenedJson;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Holds a copy, such as rank-engine's, against the catalog. */
final class CatalogCopyCheck {
    static final String NAME = "copy";
    static final String FORMATTING_ONLY = "formatting only, which still changes the hash";
    static final String COPY_BYTES = "Copy the original byte for byte, past any formatter or change of line endings.";

    private static final String DIFFERS = "copy-differs";
    private static final String REPLACE = "Replace the copy with the catalog's file.";

    private CatalogCopyCheck() {}

    static DriftCheckResult of(CatalogFile catalog, String name) {
        try {
            return DriftCheckResult.of(
                    NAME, name, compare(catalog, CatalogFile.parse(LoadedCatalog.bytesOf(name)), name));
        } catch (CatalogFile.MalformedException e) {
            return DriftCheckResult.of(
                    NAME, name, List.of(new DriftFinding(DIFFERS, name, String.valueOf(e.getMessage()), REPLACE)));
        }
    }

    private static List<DriftFinding> compare(CatalogFile catalog, CatalogFile copy, String name) {
        if (copy.stamp().equals(catalog.stamp())) {
            return List.of();
        }
        if (copy.contentSha256().equals(catalog.contentSha256())) {
            return List.of(new DriftFinding("formatting-only", name, FORMATTING_ONLY, COPY_BYTES));
        }
        FlattenedJson rest = catalog.topLevelTerms();
        Map<String, String> differences = new LinkedHashMap<>();
        List<String> outside = new ArrayList<>(List.of("it is " + copy.stamp() + ", not " + catalog.stamp()));
        if (rest != null) {
            requireNonNull(copy.topLevelTerms()).differencesFrom(rest).stream()
                    .filter(difference -> !difference.startsWith("catalog_version "))
                    .forEach(outside::add);
        }
        Map<String, FeatureDeclaration> copied = copy.byKey();
        for (FeatureDeclaration original : catalog.byKey().values()) {
            describe(copied.remove(original.key()), original, rest != null)
                    .ifPresent(difference -> differences.put(original.label(), difference));
        }
        copied.values().stream()
                .filter(extra -> rest != null || extra.isComputedHere())
                .forEach(extra -> differences.put(extra.label(), "only the copy has it"));
        if (differences.isEmpty() && rest == null) {
            outside.add("the built-in definitions are the same, and --catalog FILE would show what else is not");
        } else if (differences.isEmpty()
                && outside.size() == 1
                && copy.stamp().version() == catalog.stamp().version()) {
            outside.add("its features are in another order, or one is repeated");
        }
        List<DriftFinding> findings =
                new ArrayList<>(List.of(new DriftFinding(DIFFERS, name, String.join("; ", outside), REPLACE)));
        differences.forEach(
                (feature, difference) -> findings.add(new DriftFinding(DIFFERS, feature, difference, REPLACE)));
        return findings;
    }

    /** {@code whole} is whether more than the original's definition is known. */
    private static Optional<String> describe(
            @Nullable FeatureDeclaration copied, FeatureDeclaration original, boolean whole) {
        if (copied == null || (!whole && !copied.isComputedHere())) {
            return Optional.of("the copy lacks it");
        }
        List<String> differences = whole
                ? copied.allTerms().differencesFrom(original.allTerms())
                : copied.definition().differencesFrom(original.definition());
        return differences.isEmpty()
                ? Optional.empty()
                : Optional.of("in the copy, " + String.join("; ", differences)
                        + (CatalogDefinitionCheck.isRedefined(copied, original)
                                ? ", under the same definition_version"
                                : ""));
    }
}
