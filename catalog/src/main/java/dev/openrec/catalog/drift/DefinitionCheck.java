package dev.openrec.catalog.drift;

import dev.openrec.core.catalog.CatalogFile;
import dev.openrec.core.catalog.Declaration;
import dev.openrec.core.catalog.Definitions;
import dev.openrec.core.catalog.Finding;
import dev.openrec.core.feature.Stamp;
import dev.openrec.stores.folder.Catalogs;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Whether openrec can compute a catalog, and whether its version numbers keep their word. */
public final class DefinitionCheck {
    static final String NAME = "catalog";

    private DefinitionCheck() {}

    public static Section of(GivenCatalog given, Catalogs catalogs) {
        CatalogFile file = given.file();
        Definitions definitions = new Definitions(file);
        List<Finding> findings = new ArrayList<>(definitions.findings());
        Map<String, Finding> redefined = new LinkedHashMap<>();
        List<Stamp> known = catalogs.known();
        int unused = 1 + known.stream().mapToInt(Stamp::version).max().orElseThrow();
        for (Stamp stamp : known) {
            if (stamp.equals(file.stamp())) {
                continue;
            }
            Optional<CatalogFile> other = catalogs.find(stamp);
            other.ifPresent(earlier -> addRedefined(file, earlier, redefined));
            if (stamp.version() == file.stamp().version()) {
                boolean formatting = other.filter(same -> same.contentSha256().equals(file.contentSha256()))
                        .isPresent();
                findings.add(new Finding(
                        "version-reused",
                        "catalog_version " + stamp.version(),
                        "it is known as " + stamp + ", and this file has other bytes"
                                + (formatting ? ": " + CopyCheck.FORMATTING_ONLY : ""),
                        formatting ? CopyCheck.COPY_BYTES : "Set catalog_version to " + unused + "."));
            }
        }
        findings.addAll(redefined.values());
        long computed =
                file.declarations().stream().filter(Declaration::isComputedHere).count();
        List<String> notes = new ArrayList<>(definitions.notes());
        if (!known.contains(file.stamp()) && file.stamp().version() < unused - 1) {
            notes.add("its catalog_version is below " + (unused - 1) + ", which is known already.");
        }
        return Section.of(NAME, given + ": " + computed + " online behaviour features", findings, notes);
    }

    /** Models are matched to features by their definition's version, so one number must never mean two things. */
    static boolean isRedefined(Declaration feature, Declaration other) {
        return feature.definitionVersion().equals(other.definitionVersion())
                && !feature.definition().equals(other.definition());
    }

    private static void addRedefined(CatalogFile file, CatalogFile earlier, Map<String, Finding> findings) {
        Map<String, Declaration> before = earlier.byKey();
        file.byKey().forEach((key, feature) -> {
            Declaration was = before.get(key);
            if (was != null && isRedefined(feature, was)) {
                findings.putIfAbsent(
                        key,
                        new Finding(
                                "same-definition-version",
                                feature.label(),
                                "it has definition_version " + feature.definitionVersion() + " as in "
                                        + earlier.stamp() + ", but "
                                        + String.join("; ", feature.definition().differencesFrom(was.definition())),
                                "Put the definition back, or give it a definition_version that it has not had."));
            }
        });
    }
}
