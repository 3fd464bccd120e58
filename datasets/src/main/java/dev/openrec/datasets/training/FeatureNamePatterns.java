package dev.openrec.datasets.training;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.UsageException;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.Feature;
import dev.openrec.core.feature.ValueType;
import dev.openrec.core.message.Strings;
import dev.openrec.datasets.FeatureNameMatcher;
import dev.openrec.history.table.TableColumn;
import dev.openrec.ingest.delimited.EventColumnFinder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The names and wildcard patterns with which the user selects a training set's columns. No pattern selects all features.
 * A profile field is selected only by a pattern that matches no feature, so a name or a phone number never comes unasked.
 */
record FeatureNamePatterns(Catalog catalog, List<String> patterns) {
    FeatureNamePatterns {
        patterns = patterns.isEmpty() ? List.of("*") : patterns;
    }

    /** Either a feature or a profile field. */
    private record Candidate(
            EntityKind kind,
            String name,
            ValueType type,
            @Nullable Feature feature,
            @Nullable ProfileField profileField) {
        static Candidate of(EntityKind kind, ProfileField field) {
            return new Candidate(kind, field.featureName(), field.type(), null, field);
        }

        String column() {
            return kind + "_" + name;
        }
    }

    /**
     * Says which columns the labels must have: a time, and the key of each kind of entity that a pattern matches. A
     * pattern that matches several kinds requires only the user and the item, unless the user left that column out.
     */
    EventColumnFinder columnFinder(Map<String, String> userColumns) {
        Set<String> required = new HashSet<>(Set.of(LabelTimeAndEntities.TIME));
        Set<String> optional =
                EntityKind.BUILT_IN.stream().map(EntityKind::name).collect(Collectors.toCollection(HashSet::new));
        for (String pattern : patterns) {
            Set<EntityKind> kinds =
                    matches(pattern).stream().map(Candidate::kind).collect(Collectors.toSet());
            for (EntityKind kind : kinds) {
                boolean isUsual =
                        kind.profileType().isPresent() && !EventColumnFinder.leavesOut(userColumns, kind.name());
                (kinds.size() == 1 || isUsual ? required : optional)
                        .addAll(EntityKeyFields.of(kind, catalog).labelFields());
            }
        }
        return new EventColumnFinder(required, optional, userColumns);
    }

    /** Returns the kinds of entity that a pattern matches, but that the labels lack a column for. */
    List<EntityKeyFields> keysMissingFrom(Set<String> fields) {
        return patterns.stream()
                .flatMap(pattern -> matches(pattern).stream().map(Candidate::kind))
                .distinct()
                .map(kind -> EntityKeyFields.of(kind, catalog))
                .filter(key -> !fields.containsAll(key.labelFields()))
                .toList();
    }

    /** Selects the matching columns of those kinds of entity whose keys the labels have. */
    SelectedFeatures select(Set<String> fields) {
        List<EntityKind> missing = keysMissingFrom(fields).stream()
                .map(key -> key.definition().kind())
                .toList();
        Map<String, Candidate> chosen = new LinkedHashMap<>();
        for (String pattern : patterns) {
            List<Candidate> found = matches(pattern).stream()
                    .filter(candidate -> !missing.contains(candidate.kind()))
                    .toList();
            if (found.isEmpty()) {
                throw new UsageException("The labels have no user, item or session column for the features "
                        + Strings.quote(pattern) + ".");
            }
            found.forEach(candidate -> chosen.putIfAbsent(candidate.column(), candidate));
        }
        Map<EntityKind, List<Feature>> features = new TreeMap<>();
        Map<EntityKind, List<ProfileField>> profileFields = new TreeMap<>();
        for (Candidate one : chosen.values()) {
            List<Feature> ofKind = features.computeIfAbsent(one.kind, kind -> new ArrayList<>());
            if (one.feature != null) {
                ofKind.add(one.feature);
            } else {
                profileFields
                        .computeIfAbsent(one.kind, kind -> new ArrayList<>())
                        .add(one.profileField);
            }
        }
        Catalog narrowed = Catalog.of(catalog.stamp(), features, catalog.projection());
        List<SelectedFeatures.FeatureColumn> columns = new ArrayList<>();
        for (Candidate one : chosen.values()) {
            List<Feature> all = narrowed.featuresOf(one.kind).all();
            int index = one.feature != null
                    ? all.indexOf(one.feature)
                    : all.size() + requireNonNull(profileFields.get(one.kind)).indexOf(one.profileField);
            columns.add(new SelectedFeatures.FeatureColumn(one.kind, index, new TableColumn(one.column(), one.type)));
        }
        return new SelectedFeatures(
                narrowed,
                narrowed.kinds().stream()
                        .map(kind -> EntityKeyFields.of(kind, catalog))
                        .toList(),
                profileFields,
                columns);
    }

    /**
     * Matches the pattern against column names such as {@code user_event_count}, then against feature names of every kind
     * of entity, and then against profile fields in the same two ways. The first way that matches counts.
     */
    private List<Candidate> matches(String pattern) {
        List<Candidate> features = new ArrayList<>();
        List<Candidate> profileFields = new ArrayList<>();
        for (EntityKind kind : catalog.kinds()) {
            Optional<ProfileField> ext = ProfileField.extMemberIn(pattern.strip(), kind);
            if (ext.isPresent()) {
                return List.of(Candidate.of(kind, ext.get()));
            }
            catalog.featuresOf(kind)
                    .all()
                    .forEach(feature ->
                            features.add(new Candidate(kind, feature.name(), feature.type(), feature, null)));
            ProfileField.knownFor(kind).forEach(field -> profileFields.add(Candidate.of(kind, field)));
        }
        List<String> names = new ArrayList<>();
        for (List<Candidate> candidates : List.of(features, profileFields)) {
            for (Function<Candidate, String> nameOf :
                    List.<Function<Candidate, String>>of(Candidate::column, Candidate::name)) {
                List<Candidate> found = candidates.stream()
                        .filter(one -> FeatureNameMatcher.matches(pattern, nameOf.apply(one)))
                        .toList();
                if (!found.isEmpty()) {
                    return found;
                }
                candidates.stream().map(nameOf).forEach(names::add);
            }
        }
        List<String> meant = profileFields.stream()
                .filter(one -> one.column().replace("_profile_", "_").equalsIgnoreCase(pattern.strip()))
                .map(Candidate::column)
                .toList();
        throw FeatureNameMatcher.noMatch(
                OptionNameInMessage.FEATURES.toString(), pattern, meant.isEmpty() ? names : meant);
    }
}
