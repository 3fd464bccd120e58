package dev.openrec.catalog.drift;

import dev.openrec.core.catalog.CatalogCompiler;
import dev.openrec.core.catalog.DriftFinding;
import dev.openrec.core.catalog.FeatureDeclaration;
import dev.openrec.core.catalog.ParsedCatalogFile;
import dev.openrec.core.custom.CustomFeatureCompiler;
import dev.openrec.core.feature.CatalogStamp;
import dev.openrec.history.folder.FeatureCatalogStore;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Checks that openrec can compute a catalog, and that no version number is reused for different contents. */
public final class CatalogDefinitionCheck {
    static final String NAME = "catalog";

    private CatalogDefinitionCheck() {}

    public static CatalogDriftCheckResult of(LoadedCatalog loaded, FeatureCatalogStore catalogs) {
        ParsedCatalogFile file = loaded.file();
        CatalogCompiler compiler = new CatalogCompiler(file);
        List<DriftFinding> findings = new ArrayList<>(loaded.findings());
        Map<String, DriftFinding> redefined = new LinkedHashMap<>();
        List<CatalogStamp> known = catalogs.known();
        int nextVersion =
                1 + known.stream().mapToInt(CatalogStamp::version).max().orElseThrow();
        for (CatalogStamp stamp : known) {
            if (stamp.equals(file.stamp())) {
                continue;
            }
            Optional<ParsedCatalogFile> other = catalogs.find(stamp);
            other.ifPresent(earlier -> addRedefined(file, earlier, redefined));
            if (stamp.version() == file.stamp().version()) {
                boolean formatting = other.filter(same -> same.contentSha256().equals(file.contentSha256()))
                        .isPresent();
                findings.add(new DriftFinding(
                        "version-reused",
                        "catalog_version " + stamp.version(),
                        "it is known as " + stamp + ", and this file has other bytes"
                                + (formatting ? ": " + CatalogCopyCheck.FORMATTING_ONLY : ""),
                        formatting ? CatalogCopyCheck.COPY_BYTES : "Set catalog_version to " + nextVersion + "."));
            }
        }
        findings.addAll(redefined.values());
        long computed = file.declarations().stream()
                .filter(FeatureDeclaration::isComputedHere)
                .count();
        CustomFeatureCompiler withCustom = loaded.compile();
        int custom = withCustom.catalog().features().values().stream()
                .mapToInt(ofKind -> ofKind.custom().size())
                .sum();
        List<String> notes = new ArrayList<>(compiler.warnings());
        notes.addAll(withCustom.warnings());
        if (!known.contains(file.stamp()) && file.stamp().version() < nextVersion - 1) {
            notes.add("its catalog_version is below " + (nextVersion - 1) + ", the highest version known so far.");
        }
        return CatalogDriftCheckResult.of(
                NAME,
                loaded + ": " + computed + " online behaviour features"
                        + (custom == 0 ? "" : " and " + custom + " custom"),
                findings,
                notes);
    }

    /** Whether the definition has changed while its version has not. Models rely on the version to match features. */
    static boolean isRedefined(FeatureDeclaration feature, FeatureDeclaration other) {
        return feature.definitionVersion().equals(other.definitionVersion())
                && !feature.definition().equals(other.definition());
    }

    private static void addRedefined(
            ParsedCatalogFile file, ParsedCatalogFile earlier, Map<String, DriftFinding> findings) {
        Map<String, FeatureDeclaration> before = earlier.byKey();
        file.byKey().forEach((key, feature) -> {
            FeatureDeclaration earlierFeature = before.get(key);
            if (earlierFeature != null && isRedefined(feature, earlierFeature)) {
                List<String> changes = feature.definition().differencesFrom(earlierFeature.definition());
                String detail = "it has definition_version " + feature.definitionVersion() + " as in " + earlier.stamp()
                        + ", but " + String.join("; ", changes);
                String remedy = "Restore the definition, or give it a new definition_version.";
                findings.putIfAbsent(key, new DriftFinding("same-definition-version", feature.label(), detail, remedy));
            }
        });
    }
}
