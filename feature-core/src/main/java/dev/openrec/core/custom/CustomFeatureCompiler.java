package dev.openrec.core.custom;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.core.catalog.CatalogCompiler;
import dev.openrec.core.catalog.CatalogWarnings;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.CustomEntity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EventFilter;
import dev.openrec.core.feature.EventProjection;
import dev.openrec.core.feature.Feature;
import dev.openrec.core.feature.FeatureField;
import dev.openrec.core.feature.OperatorFormula;
import dev.openrec.core.message.Strings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds custom entities and features to a catalog, and collects the mistakes and warnings in their definitions. */
public final class CustomFeatureCompiler {
    private static final int MAX_ENTITIES = 32;
    private static final int MAX_FEATURES = 1000;

    /** Exports and daily tables have columns of these names, and their readers ignore letter case. */
    private static final Set<String> RESERVED_NAMES =
            Set.of("dt", "entitytype", "entityid", "asoftime", "sourcewatermark", "catalogversion", "catalogsha256");

    private final Catalog base;
    private final CustomFeatureDefinitions definitions;
    private final List<DefinitionMistake> mistakes = new ArrayList<>();
    private final FieldResolver fields = new FieldResolver();
    private final List<CustomEntity> entities = new ArrayList<>();
    private final List<String> kindNames = new ArrayList<>();

    /** Every declared feature by its column in a training set, such as {@code user_clicks}, in the order of the file. */
    private final Map<String, Declared> declared = new LinkedHashMap<>();

    private final Map<Declared, Feature.Custom> compiled = new HashMap<>();
    private final Set<JsonPointer> parsedEntries = new HashSet<>();
    private final Set<String> namesWithUnknownEntity = new HashSet<>();

    /** {@code entry} is the place of the feature's entry, or null for a feature of the catalog file. */
    private record Declared(
            String kind, String name, @Nullable JsonPointer entry) {}

    /** {@code base} must have no custom features. */
    public CustomFeatureCompiler(Catalog base, CustomFeatureDefinitions definitions) {
        this.base = base;
        this.definitions = definitions;
        for (EntityKind kind : base.kinds()) {
            kindNames.add(kind.name());
            base.featuresOf(kind)
                    .all()
                    .forEach(feature ->
                            declared.put(kind + "_" + feature.name(), new Declared(kind.name(), feature.name(), null)));
        }
        DefinitionNode file = new DefinitionNode(definitions.json(), JsonPointer.empty(), "the file", mistakes);
        List<String> sections = List.of(CustomFeatureDefinitions.ENTITIES, CustomFeatureDefinitions.FEATURES);
        file.keys("features: [...]").stream()
                .filter(key -> !sections.contains(key))
                .forEach(key -> file.get(key).reportUnknown("section", key, sections));
        List<DefinitionNode> entries = entriesIn(file.get(CustomFeatureDefinitions.FEATURES));
        compileEntities(file.get(CustomFeatureDefinitions.ENTITIES), entries);
        entries.forEach(this::declare);
        // Ratios come last, so that a ratio may name any other feature, and any ratio above it.
        entries.stream()
                .sorted(Comparator.comparing(
                        entry -> entry.json().path("op").asText().equals("ratio")))
                .forEach(this::compile);
    }

    public List<DefinitionMistake> mistakes() {
        return mistakes;
    }

    /** Returns warnings about definitions that are valid but may not do what their author expects. */
    public List<String> warnings() {
        return declared.values().stream()
                .filter(compiled::containsKey)
                .flatMap(one ->
                        CatalogWarnings.about(one.kind + "." + one.name, requireNonNull(compiled.get(one))).stream())
                .toList();
    }

    /** Returns the base catalog with the custom features. If there are mistakes, some features may be missing. */
    public Catalog catalog() {
        if (definitions.isEmpty()) {
            return base;
        }
        Map<EntityKind, List<Feature>> features = new HashMap<>();
        base.kinds()
                .forEach(kind ->
                        features.put(kind, new ArrayList<>(base.featuresOf(kind).all())));
        declared.values().stream()
                .filter(compiled::containsKey)
                .forEach(one -> features.computeIfAbsent(new EntityKind(one.kind), absent -> new ArrayList<>())
                        .add(compiled.get(one)));
        List<CustomEntity> withFilters = entities.stream()
                .map(entity -> entity.withFeatures(features.getOrDefault(entity.kind(), List.of()).stream()
                        .map(feature -> feature.inputsFor(entity.kind()))
                        .toList()))
                .toList();
        List<EventFilter> identityFilters = EventFilter.usedBy(declared.values().stream()
                .filter(compiled::containsKey)
                .flatMap(one ->
                        requireNonNull(compiled.get(one)).inputsFor(new EntityKind(one.kind)).aggregations().stream())
                .filter(aggregation -> aggregation.identity() != null));
        return Catalog.of(
                base.stamp().withCustomFeatures(definitions.sha256()),
                features,
                new EventProjection(fields.projected(), withFilters, identityFilters));
    }

    private List<DefinitionNode> entriesIn(DefinitionNode features) {
        if (!features.json().isArray()
                && (features.isPresent()
                        || (mistakes.isEmpty() && !definitions.equals(CustomFeatureDefinitions.NONE)))) {
            features.report(
                    "the file has no list of features",
                    "Begin each feature's line with '- '. To remove all custom features, write features: [].");
        }
        long count = features.elements().stream()
                .mapToLong(entry -> Math.max(1, entry.json().path("window").size()))
                .sum();
        if (count > MAX_FEATURES) {
            features.report("there are " + count + " features", "Define at most " + MAX_FEATURES + ".");
            return List.of();
        }
        List<DefinitionNode> entries = new ArrayList<>();
        for (DefinitionNode entry : features.elements()) {
            if (entry.json().isObject()) {
                entries.add(entry);
            } else {
                entry.report(
                        "this feature is not a mapping", "Write it as in {name: clicks, entity: user, op: count}.");
            }
        }
        return entries;
    }

    private void compileEntities(DefinitionNode section, List<DefinitionNode> entries) {
        List<String> names = section.keys("entities: {brand: [ext.brand]}");
        if (names.size() > MAX_ENTITIES) {
            section.report("there are " + names.size() + " entities", "Define at most " + MAX_ENTITIES + ".");
        }
        for (String name : names) {
            DefinitionNode entity = section.get(name);
            List<FeatureField> key = entity.oneOrMore().stream()
                    .flatMap(field -> Stream.ofNullable(fields.resolve(field)))
                    .toList();
            if (kindNames.contains(name)) {
                entity.report("the entity " + name + " is built in", "Remove it here, or choose another name.");
                continue;
            } else if (!name.matches(EntityKind.NAME_PATTERN)) {
                entity.report(
                        Strings.quote(name) + " is not a valid name",
                        "Use up to 64 of a-z, 0-9 and _, beginning with a letter.");
            } else if (entity.json().size() > 2 || Set.copyOf(key).size() < key.size()) {
                entity.report("an entity has one field, or two different fields", "Remove a field.");
            } else if (!entries.isEmpty()
                    && entries.stream()
                            .noneMatch(entry ->
                                    entry.json().path("entity").asText().equals(name))) {
                entity.report("no feature has the entity " + name, "Add a feature, or remove the entity.");
            }
            kindNames.add(name);
            entities.add(CustomEntity.of(new EntityKind(name), key));
        }
    }

    private void declare(DefinitionNode entry) {
        String kind = entry.get("entity").oneOf("entity", kindNames);
        DefinitionNode name = entry.get("name");
        if (name.text("clicks_7d") == null) {
            return;
        }
        JsonNode window = entry.json().path("window");
        for (JsonNode one : window.isArray() ? window : List.of(window)) {
            String full = FeatureEntryParser.nameFor(entry, one);
            if (!CatalogCompiler.FEATURE_NAME.matcher(full).matches()) {
                name.report(
                        Strings.quote(full) + " is not a valid name",
                        "Use up to 128 of a-z, 0-9 and _, beginning with a letter.");
                return;
            }
            if (kind == null) {
                namesWithUnknownEntity.add(full);
            }

            Declared earlier = kind == null
                    ? null
                    : declared.putIfAbsent(kind + "_" + full, new Declared(kind, full, entry.place()));
            if (RESERVED_NAMES.contains(full)) {
                name.report("exported tables already have a column " + full, "Choose another name.");
            } else if (earlier != null) {
                name.report(
                        earlier.kind.equals(kind)
                                ? "the entity " + kind + " already has a feature " + full
                                : "a training set would have two columns " + kind + "_" + full + ", since "
                                        + earlier.kind + " has a feature " + earlier.name,
                        "Choose another name.");
            }
        }
    }

    private void compile(DefinitionNode entry) {
        String kind = entry.json().path("entity").asText();
        for (Feature.Custom feature : new FeatureEntryParser(entry, fields).parse(name -> operandOf(kind, name))) {
            compiled.put(new Declared(kind, feature.name(), entry.place()), feature);
        }
        parsedEntries.add(entry.place());
    }

    /** If the operand's own entry has a mistake, that mistake has been recorded already. */
    private @Nullable OperatorFormula operandOf(String kind, DefinitionNode node) {
        List<String> names = declared.values().stream()
                .filter(one -> one.kind.equals(kind))
                .map(Declared::name)
                .toList();
        String name =
                names.isEmpty() || namesWithUnknownEntity.contains(node.json().asText())
                        ? null
                        : node.oneOf(kind + " feature", names);
        if (name == null) {
            return null;
        }
        Declared operand = requireNonNull(declared.get(kind + "_" + name));
        if (operand.entry != null && !parsedEntries.contains(operand.entry)) {
            node.report("the ratio " + name + " is not defined above this one", "Define it first.");
            return null;
        }
        EntityKind entity = new EntityKind(kind);
        Feature feature = operand.entry != null
                ? compiled.get(operand)
                : base.featuresOf(entity).find(name).orElseThrow();
        OperatorFormula formula = feature == null ? null : feature.inputsFor(entity);
        if (formula != null
                && formula.aggregations().stream()
                        .anyMatch(part -> part.operator().listsValues())) {
            node.report(name + " lists values, and is not a number", "Name two numeric features.");
            return null;
        }
        return formula;
    }
}
