package dev.openrec.catalog.drift;

import static java.util.Objects.requireNonNull;

import dev.openrec.catalog.yaml.CustomFeatureYamlReader;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.catalog.DriftFinding;
import dev.openrec.core.catalog.FeatureDeclaration;
import dev.openrec.core.catalog.FlattenedJson;
import dev.openrec.core.catalog.ParsedCatalogFile;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Compares a copy of the catalog file, such as rank-engine's, with the catalog. */
final class CatalogCopyCheck {
    static final String NAME = "copy";
    static final String FORMATTING_ONLY = "formatting only, which still changes the hash";
    static final String COPY_BYTES =
            "Copy the original byte for byte, without running a formatter or changing line endings.";

    private CatalogCopyCheck() {}

    static CatalogDriftCheckResult of(LoadedCatalog catalog, String name) {
        byte[] bytes = LoadedCatalog.bytesOf(name);
        if (CustomFeatureYamlReader.recognizes(name, bytes)) {
            LoadedCatalog copy =
                    new LoadedCatalog(name, catalog.file(), null, CustomFeatureYamlReader.read(name, bytes));
            List<DriftFinding> mistakes =
                    copy.custom().findingsFor(copy.compile().mistakes());
            String remedy = "Use the file with 'openrec catalog " + OptionNameInMessage.USE
                    + "', or replace it with the output of 'openrec catalog " + OptionNameInMessage.LIST + " "
                    + OptionNameInMessage.FORMAT + " yaml'.";
            return CatalogDriftCheckResult.of(
                    NAME,
                    name,
                    !mistakes.isEmpty()
                            ? mistakes
                            : CustomFeatureComparison.findings("copy-differs", copy, catalog, remedy));
        }
        List<DriftFinding> findings;
        try {
            findings = compare(catalog.file(), ParsedCatalogFile.parse(bytes), name);
        } catch (ParsedCatalogFile.MalformedException e) {
            findings = List.of(differs(name, String.valueOf(e.getMessage())));
        }
        return CatalogDriftCheckResult.of(NAME, name, findings);
    }

    private static List<DriftFinding> compare(ParsedCatalogFile catalog, ParsedCatalogFile copy, String name) {
        if (copy.stamp().equals(catalog.stamp())) {
            return List.of();
        }
        if (copy.contentSha256().equals(catalog.contentSha256())) {
            return List.of(new DriftFinding("formatting-only", name, FORMATTING_ONLY, COPY_BYTES));
        }
        FlattenedJson topLevel = catalog.topLevelTerms();
        Map<String, String> differences = new LinkedHashMap<>();
        List<String> general = new ArrayList<>(List.of("it is " + copy.stamp() + ", not " + catalog.stamp()));
        if (topLevel != null) {
            requireNonNull(copy.topLevelTerms()).differencesFrom(topLevel).stream()
                    .filter(difference -> !difference.startsWith("catalog_version "))
                    .forEach(general::add);
        }
        Map<String, FeatureDeclaration> copied = copy.byKey();
        for (FeatureDeclaration original : catalog.byKey().values()) {
            describe(copied.remove(original.key()), original, catalog)
                    .ifPresent(difference -> differences.put(original.label(), difference));
        }
        copied.values().stream()
                .filter(extra -> !catalog.isBuiltIn() || extra.isComputedHere())
                .forEach(extra -> differences.put(extra.label(), "only the copy has it"));
        if (differences.isEmpty() && catalog.isBuiltIn()) {
            general.add("the built-in definitions are the same; " + OptionNameInMessage.CATALOG
                    + " FILE would show the other differences");
        } else if (differences.isEmpty()
                && general.size() == 1
                && copy.stamp().version() == catalog.stamp().version()) {
            general.add("its features are in another order, or one is repeated");
        }
        List<DriftFinding> findings = new ArrayList<>(List.of(differs(name, String.join("; ", general))));
        differences.forEach((feature, difference) -> findings.add(differs(feature, difference)));
        return findings;
    }

    private static DriftFinding differs(String subject, String detail) {
        return new DriftFinding("copy-differs", subject, detail, "Replace the copy with the catalog's file.");
    }

    /** Describes how a feature differs in the copy. Of the built-in catalog, only the definitions can be compared. */
    private static Optional<String> describe(
            @Nullable FeatureDeclaration copied, FeatureDeclaration original, ParsedCatalogFile catalog) {

        if (copied == null || (catalog.isBuiltIn() && !copied.isComputedHere())) {
            return Optional.of("the copy lacks it");
        }
        List<String> differences = catalog.isBuiltIn()
                ? copied.definition().differencesFrom(original.definition())
                : copied.allTerms().differencesFrom(original.allTerms());
        String note = CatalogDefinitionCheck.isRedefined(copied, original) ? ", under the same definition_version" : "";
        return differences.isEmpty()
                ? Optional.empty()
                : Optional.of("in the copy, " + String.join("; ", differences) + note);
    }
}
