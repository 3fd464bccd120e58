package dev.openrec.core.catalog;

import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.CatalogStamp;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.Feature;
import dev.openrec.core.feature.FeatureSet;
import dev.openrec.core.message.Strings;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a catalog file asks openrec to compute, and whatever stands in the way of that. */
public final class CatalogCompiler {
    static final String CANNOT_COMPUTE = "cannot-compute";
    private static final Pattern NAME = Pattern.compile("[a-z][a-z0-9_]{0,127}");

    private final CatalogFile file;
    private final Map<EntityKind, List<Feature>> added = new EnumMap<>(EntityKind.class);
    private final List<DriftFinding> findings = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();

    public CatalogCompiler(CatalogFile file) {
        this.file = file;
        Map<String, FeatureDeclaration> builtIn = CatalogFile.builtIn().byKey();
        Map<String, FeatureDeclaration> declared = file.byKey();
        builtIn.values().forEach(ours -> checkBuiltInUnchanged(ours, declared.get(ours.key())));
        Optional.ofNullable(file.topLevelTerms())
                .ifPresent(rest -> findings.addAll(CatalogPolicyCheck.findingsIn(rest)));
        Set<String> keys = new HashSet<>();
        Set<String> ids = new HashSet<>();
        for (FeatureDeclaration declaration : file.declarations()) {
            String id = declaration.json().path("id").asText(declaration.key());
            boolean newId = ids.add(id);
            if (!keys.add(declaration.key()) || !newId) {
                findings.add(new DriftFinding(
                        "declared-twice",
                        declaration.key(),
                        "an earlier feature has its " + (newId ? "entity and name" : "id, " + Strings.quote(id)),
                        "Give each feature an id and a name of its own."));
            } else if (!builtIn.containsKey(declaration.key())) {
                read(declaration);
            }
        }
    }

    /** Empty if openrec can compute the catalog, and rank-engine would serve it rightly. */
    public List<DriftFinding> findings() {
        return findings;
    }

    /** What is allowed, but may surprise. */
    public List<String> warnings() {
        return warnings;
    }

    /** The built-in features, then those that the file adds. It is whole only if there are no findings. */
    public Catalog catalog() {
        Map<EntityKind, FeatureSet> features = new EnumMap<>(EntityKind.class);
        for (EntityKind kind : EntityKind.values()) {
            List<Feature> all =
                    new ArrayList<>(BuiltInFeatures.CATALOG.featuresOf(kind).all());
            all.addAll(added.getOrDefault(kind, List.of()));
            features.put(kind, FeatureSet.of(all));
        }
        return new Catalog(file.stamp().version(), file.stamp().sha256(), features);
    }

    private void checkBuiltInUnchanged(FeatureDeclaration ours, @Nullable FeatureDeclaration theirs) {
        if (theirs == null || !theirs.isComputedHere()) {
            findings.add(new DriftFinding(
                    "built-in-gone",
                    ours.key(),
                    theirs == null ? "this built-in feature is gone" : "it is no longer an online behavior feature",
                    "Put it back as catalog " + CatalogStamp.BUILT_IN.version() + " has it: models may read it."));
            return;
        }
        List<String> changes = new ArrayList<>(theirs.definition().differencesFrom(ours.definition()));
        if (changes.isEmpty() && isDerived(ours) && !theirs.definitionVersion().equals(ours.definitionVersion())) {
            changes.add("definition_version is " + theirs.definitionVersion()
                    + ", and openrec knows only the formula of " + ours.definitionVersion());
        }
        if (!changes.isEmpty()) {
            findings.add(new DriftFinding(
                    "built-in-changed",
                    ours.key(),
                    String.join("; ", changes),
                    "Put the built-in definition back, and add yours under a new name."));
        }
    }

    private void read(FeatureDeclaration declaration) {
        try {
            if (isComputedHere(declaration)) {
                EntityKind kind = declaration
                        .kind()
                        .orElseThrow(() -> new FormulaParser.UnsupportedDefinition(
                                "its entity is " + Strings.quote(declaration.entity()), "Use user, item or session."));
                add(declaration, kind, featureOf(declaration, kind));
            } else {
                CatalogWarnings.aboutSkipped(declaration).ifPresent(warnings::add);
            }
        } catch (FormulaParser.UnsupportedDefinition why) {
            findings.add(
                    new DriftFinding(CANNOT_COMPUTE, declaration.key(), String.valueOf(why.getMessage()), why.remedy));
        }
    }

    /** A slip in the two terms that say so would leave a feature out in silence. */
    private static boolean isComputedHere(FeatureDeclaration declaration) throws FormulaParser.UnsupportedDefinition {
        boolean behaviour = declaration.group().equals(FeatureDeclaration.BEHAVIOUR);
        if (!behaviour
                && (declaration.group().strip().matches("(?i)behaviou?rs?")
                        || (declaration.group().isEmpty() && declaration.json().has("aggregation")))) {
            throw new FormulaParser.UnsupportedDefinition(
                    "its group is " + Strings.quote(declaration.group()), "Make it \"behavior\".");
        }
        if (behaviour && !declaration.online().isBoolean()) {
            throw new FormulaParser.UnsupportedDefinition(
                    "materialization.online is neither true nor false", "Make it true, without quotes.");
        }
        return declaration.isComputedHere();
    }

    private static Feature featureOf(FeatureDeclaration declaration, EntityKind kind)
            throws FormulaParser.UnsupportedDefinition {
        String name = declaration.name();
        if (!NAME.matcher(name).matches()) {
            throw new FormulaParser.UnsupportedDefinition(
                    "its name cannot be a column's", "Use up to 128 of a-z, 0-9 and _, beginning with a letter.");
        }
        // Items and sessions can have what is built in only for users.
        for (Feature ofUsers :
                BuiltInFeatures.CATALOG.featuresOf(EntityKind.USER).all()) {
            if (ofUsers.name().equals(name)) {
                FeatureDeclaration ours = BuiltInFeatureDeclarations.of(kind, ofUsers);
                if (isDerived(ours) && isDerived(declaration)) {
                    List<String> differences = declaration.definition().differencesFrom(ours.definition());
                    if (differences.isEmpty()) {
                        return ofUsers;
                    }
                    throw new FormulaParser.UnsupportedDefinition(
                            String.join("; ", differences),
                            "Define it as it is for users, with the group_by \"" + kind + "_id\".");
                }
                if (ofUsers instanceof Feature.Preferred) {
                    throw new FormulaParser.UnsupportedDefinition(
                            "users have a text feature of this name", "Choose another name.");
                }
            }
        }
        return new Feature.Numeric(name, FormulaParser.of(declaration.definition(), kind));
    }

    private void add(FeatureDeclaration declaration, EntityKind kind, Feature feature) {
        added.computeIfAbsent(kind, none -> new ArrayList<>()).add(feature);
        RankEngineRefreshRules.wrongRefreshOf(feature, kind)
                .ifPresent(misreading -> findings.add(new DriftFinding(
                        "wrong-refresh",
                        declaration.key(),
                        misreading,
                        isDerived(declaration)
                                ? "Remove it."
                                : "Choose a name that it leaves alone, such as "
                                        + feature.name().replaceFirst("_[^_]*$", "_last$0") + ".")));
        warnings.addAll(CatalogWarnings.about(declaration.key(), feature));
    }

    private static boolean isDerived(FeatureDeclaration declaration) {
        return declaration.definition().text(FlattenedJson.OPERATOR).equals(BuiltInFeatureDeclarations.DERIVED);
    }
}
