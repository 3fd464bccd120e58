package dev.openrec.core.catalog;

import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.Feature;
import dev.openrec.core.feature.FeatureSet;
import dev.openrec.core.feature.Stamp;
import dev.openrec.core.message.Text;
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
public final class Definitions {
    static final String CANNOT_COMPUTE = "cannot-compute";
    private static final Pattern NAME = Pattern.compile("[a-z][a-z0-9_]{0,127}");

    private final CatalogFile file;
    private final Map<EntityKind, List<Feature>> added = new EnumMap<>(EntityKind.class);
    private final List<Finding> findings = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();

    public Definitions(CatalogFile file) {
        this.file = file;
        Map<String, Declaration> builtIn = CatalogFile.builtIn().byKey();
        Map<String, Declaration> declared = file.byKey();
        builtIn.values().forEach(ours -> checkKept(ours, declared.get(ours.key())));
        Optional.ofNullable(file.rest()).ifPresent(rest -> findings.addAll(EventPolicy.findingsIn(rest)));
        Set<String> keys = new HashSet<>();
        Set<String> ids = new HashSet<>();
        for (Declaration declaration : file.declarations()) {
            String id = declaration.json().path("id").asText(declaration.key());
            boolean newId = ids.add(id);
            if (!keys.add(declaration.key()) || !newId) {
                findings.add(new Finding(
                        "declared-twice",
                        declaration.key(),
                        "an earlier feature has its " + (newId ? "entity and name" : "id, " + Text.quote(id)),
                        "Give each feature an id and a name of its own."));
            } else if (!builtIn.containsKey(declaration.key())) {
                read(declaration);
            }
        }
    }

    /** Empty if openrec can compute the catalog, and rank-engine would serve it rightly. */
    public List<Finding> findings() {
        return findings;
    }

    /** What is allowed, but may surprise. */
    public List<String> notes() {
        return notes;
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

    private void checkKept(Declaration ours, @Nullable Declaration theirs) {
        if (theirs == null || !theirs.isComputedHere()) {
            findings.add(new Finding(
                    "built-in-gone",
                    ours.key(),
                    theirs == null ? "this built-in feature is gone" : "it is no longer an online behavior feature",
                    "Put it back as catalog " + Stamp.BUILT_IN.version() + " has it: models may read it."));
            return;
        }
        List<String> changes = new ArrayList<>(theirs.definition().differencesFrom(ours.definition()));
        if (changes.isEmpty() && isDerived(ours) && !theirs.definitionVersion().equals(ours.definitionVersion())) {
            changes.add("definition_version is " + theirs.definitionVersion()
                    + ", and openrec knows only the formula of " + ours.definitionVersion());
        }
        if (!changes.isEmpty()) {
            findings.add(new Finding(
                    "built-in-changed",
                    ours.key(),
                    String.join("; ", changes),
                    "Put the built-in definition back, and add yours under a new name."));
        }
    }

    private void read(Declaration declaration) {
        try {
            if (isMeantForUs(declaration)) {
                EntityKind kind = declaration
                        .kind()
                        .orElseThrow(() -> new Formulas.Unfit(
                                "its entity is " + Text.quote(declaration.entity()), "Use user, item or session."));
                add(declaration, kind, featureOf(declaration, kind));
            } else {
                Doubts.aboutLeavingOut(declaration).ifPresent(notes::add);
            }
        } catch (Formulas.Unfit why) {
            findings.add(new Finding(CANNOT_COMPUTE, declaration.key(), String.valueOf(why.getMessage()), why.remedy));
        }
    }

    /** A slip in the two terms that say so would leave a feature out in silence. */
    private static boolean isMeantForUs(Declaration declaration) throws Formulas.Unfit {
        boolean behaviour = declaration.group().equals(Declaration.BEHAVIOUR);
        if (!behaviour
                && (declaration.group().strip().matches("(?i)behaviou?rs?")
                        || (declaration.group().isEmpty() && declaration.json().has("aggregation")))) {
            throw new Formulas.Unfit("its group is " + Text.quote(declaration.group()), "Make it \"behavior\".");
        }
        if (behaviour && !declaration.online().isBoolean()) {
            throw new Formulas.Unfit(
                    "materialization.online is neither true nor false", "Make it true, without quotes.");
        }
        return declaration.isComputedHere();
    }

    private static Feature featureOf(Declaration declaration, EntityKind kind) throws Formulas.Unfit {
        String name = declaration.name();
        if (!NAME.matcher(name).matches()) {
            throw new Formulas.Unfit(
                    "its name cannot be a column's", "Use up to 128 of a-z, 0-9 and _, beginning with a letter.");
        }
        // Items and sessions can have what is built in only for users.
        for (Feature ofUsers :
                BuiltInFeatures.CATALOG.featuresOf(EntityKind.USER).all()) {
            if (ofUsers.name().equals(name)) {
                Declaration ours = BuiltInDeclarations.of(kind, ofUsers);
                if (isDerived(ours) && isDerived(declaration)) {
                    List<String> differences = declaration.definition().differencesFrom(ours.definition());
                    if (differences.isEmpty()) {
                        return ofUsers;
                    }
                    throw new Formulas.Unfit(
                            String.join("; ", differences),
                            "Define it as it is for users, with the group_by \"" + kind + "_id\".");
                }
                if (ofUsers instanceof Feature.Preferred) {
                    throw new Formulas.Unfit("users have a text feature of this name", "Choose another name.");
                }
            }
        }
        return new Feature.Numeric(name, Formulas.of(declaration.definition(), kind));
    }

    private void add(Declaration declaration, EntityKind kind, Feature feature) {
        added.computeIfAbsent(kind, none -> new ArrayList<>()).add(feature);
        RankEngine.misreadingOf(feature, kind)
                .ifPresent(misreading -> findings.add(new Finding(
                        "wrong-refresh",
                        declaration.key(),
                        misreading,
                        isDerived(declaration)
                                ? "Remove it."
                                : "Choose a name that it leaves alone, such as "
                                        + feature.name().replaceFirst("_[^_]*$", "_last$0") + ".")));
        notes.addAll(Doubts.about(declaration.key(), feature));
    }

    private static boolean isDerived(Declaration declaration) {
        return declaration.definition().text(Terms.OPERATOR).equals(BuiltInDeclarations.DERIVED);
    }
}
