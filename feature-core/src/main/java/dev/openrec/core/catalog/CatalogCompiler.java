package dev.openrec.core.catalog;

import dev.openrec.core.catalog.FormulaParser.UnsupportedDefinition;
import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.CatalogStamp;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EventProjection;
import dev.openrec.core.feature.Feature;
import dev.openrec.core.message.Strings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Compiles a {@link ParsedCatalogFile} into a {@link Catalog} of formulas, and collects the file's errors and warnings.
 */
public final class CatalogCompiler {
    static final String CANNOT_COMPUTE = "cannot-compute";
    public static final Pattern FEATURE_NAME = Pattern.compile("[a-z][a-z0-9_]{0,127}");

    private final ParsedCatalogFile file;
    private final Map<EntityKind, List<Feature>> added = new TreeMap<>();
    private final List<DriftFinding> findings = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();

    public CatalogCompiler(ParsedCatalogFile file) {
        this.file = file;
        Map<String, FeatureDeclaration> builtIn = ParsedCatalogFile.builtIn().byKey();
        Map<String, FeatureDeclaration> declared = file.byKey();
        builtIn.values().forEach(expected -> checkBuiltInUnchanged(expected, declared.get(expected.key())));
        if (file.topLevelTerms() != null) {
            findings.addAll(CatalogEventPolicyCheck.findingsIn(file.topLevelTerms()));
        }
        Set<String> keys = new HashSet<>();
        Set<String> ids = new HashSet<>();
        for (FeatureDeclaration declaration : file.declarations()) {
            String id = declaration.json().path("id").asText(declaration.key());
            boolean newId = ids.add(id);
            if (!keys.add(declaration.key()) || !newId) {
                findings.add(new DriftFinding(
                        "declared-twice",
                        declaration.key(),
                        "an earlier feature has the same " + (newId ? "entity and name" : "id, " + Strings.quote(id)),
                        "Give each feature an id and a name of its own."));
            } else if (!builtIn.containsKey(declaration.key())) {
                compile(declaration);
            }
        }
    }

    /** Returns the errors: features that openrec cannot compute, or that rank-engine would serve incorrectly. */
    public List<DriftFinding> findings() {
        return findings;
    }

    /** Returns warnings about definitions that are valid but may not do what their author expects. */
    public List<String> warnings() {
        return warnings;
    }

    /** Returns the built-in features, then the file's own. If there are findings, some features may be missing. */
    public Catalog catalog() {
        Map<EntityKind, List<Feature>> features = new HashMap<>();
        for (EntityKind kind : EntityKind.BUILT_IN) {
            List<Feature> all =
                    new ArrayList<>(BuiltInFeatures.CATALOG.featuresOf(kind).all());
            all.addAll(added.getOrDefault(kind, List.of()));
            features.put(kind, all);
        }
        return Catalog.of(file.stamp(), features, EventProjection.NONE);
    }

    private void checkBuiltInUnchanged(FeatureDeclaration expected, @Nullable FeatureDeclaration actual) {
        if (actual == null || !actual.isComputedHere()) {
            findings.add(new DriftFinding(
                    "built-in-gone",
                    expected.key(),
                    actual == null ? "this built-in feature is gone" : "it is no longer an online behavior feature",
                    "Put it back as catalog " + CatalogStamp.BUILT_IN.version() + " has it: models may read it."));
            return;
        }
        List<String> changes = new ArrayList<>(actual.definition().differencesFrom(expected.definition()));
        if (changes.isEmpty()
                && isDerived(expected)
                && !actual.definitionVersion().equals(expected.definitionVersion())) {
            changes.add("definition_version is " + actual.definitionVersion()
                    + ", and openrec knows only the formula of version " + expected.definitionVersion());
        }
        if (!changes.isEmpty()) {
            findings.add(new DriftFinding(
                    "built-in-changed",
                    expected.key(),
                    String.join("; ", changes),
                    "Put the built-in definition back, and add yours under a new name."));
        }
    }

    private void compile(FeatureDeclaration declaration) {
        try {
            checkForTypos(declaration);
            if (declaration.isComputedHere()) {
                add(declaration);
            } else {
                CatalogWarnings.aboutSkipped(declaration).ifPresent(warnings::add);
            }
        } catch (UnsupportedDefinition unsupported) {
            findings.add(new DriftFinding(
                    CANNOT_COMPUTE, declaration.key(), String.valueOf(unsupported.getMessage()), unsupported.remedy));
        }
    }

    /** Fails on a likely typo in {@code group} or {@code online}, which would otherwise skip the feature silently. */
    private static void checkForTypos(FeatureDeclaration declaration) throws UnsupportedDefinition {
        boolean behaviour = declaration.group().equals(FeatureDeclaration.BEHAVIOUR);
        if (!behaviour
                && (declaration.group().strip().matches("(?i)behaviou?rs?")
                        || (declaration.group().isEmpty() && declaration.json().has("aggregation")))) {
            throw new UnsupportedDefinition(
                    "its group is " + Strings.quote(declaration.group()), "Make it \"behavior\".");
        }
        if (behaviour && !declaration.online().isBoolean()) {
            throw new UnsupportedDefinition(
                    "materialization.online is neither true nor false", "Make it true, without quotes.");
        }
    }

    private static Feature featureOf(FeatureDeclaration declaration, EntityKind kind) throws UnsupportedDefinition {
        String name = declaration.name();
        if (!FEATURE_NAME.matcher(name).matches()) {
            throw new UnsupportedDefinition(
                    "its name is not a valid column name", "Use up to 128 of a-z, 0-9 and _, beginning with a letter.");
        }
        // A catalog may give items and sessions a feature that is built in only for users.
        for (Feature userFeature :
                BuiltInFeatures.CATALOG.featuresOf(EntityKind.USER).all()) {
            if (userFeature.name().equals(name)) {
                FeatureDeclaration expected = BuiltInFeatureDeclarations.of(kind, userFeature);
                if (isDerived(expected) && isDerived(declaration)) {
                    List<String> differences = declaration.definition().differencesFrom(expected.definition());
                    if (differences.isEmpty()) {
                        return userFeature;
                    }
                    throw new UnsupportedDefinition(
                            String.join("; ", differences),
                            "Define it as it is for users, with the group_by \"" + kind + "_id\".");
                }
                if (userFeature instanceof Feature.Preferred) {
                    throw new UnsupportedDefinition("users have a text feature of this name", "Choose another name.");
                }
            }
        }
        return new Feature.Numeric(name, FormulaParser.of(declaration.definition(), kind));
    }

    private void add(FeatureDeclaration declaration) throws UnsupportedDefinition {
        EntityKind kind = declaration
                .kind()
                .orElseThrow(() -> new UnsupportedDefinition(
                        "its entity is " + Strings.quote(declaration.entity()), "Use user, item or session."));
        Feature feature = featureOf(declaration, kind);
        added.computeIfAbsent(kind, none -> new ArrayList<>()).add(feature);
        RankEngineRecomputedFeatures.wrongRefreshOf(feature, kind).ifPresent(conflict -> {
            String safeName = feature.name().replaceFirst("_[^_]*$", "_last$0");
            String remedy = isDerived(declaration)
                    ? "Remove it."
                    : "Choose a name that rank-engine does not recompute, such as " + safeName + ".";
            findings.add(new DriftFinding("wrong-refresh", declaration.key(), conflict, remedy));
        });
        warnings.addAll(CatalogWarnings.about(declaration.key(), feature));
    }

    private static boolean isDerived(FeatureDeclaration declaration) {
        return declaration.definition().text(FlattenedJson.OPERATOR).equals(BuiltInFeatureDeclarations.DERIVED);
    }
}
