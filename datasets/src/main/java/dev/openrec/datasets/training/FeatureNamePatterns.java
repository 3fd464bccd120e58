package dev.openrec.datasets.training;

import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.UsageException;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityKindFeatures;
import dev.openrec.core.feature.Feature;
import dev.openrec.core.message.Strings;
import dev.openrec.datasets.FeatureNameSuggester;
import dev.openrec.history.table.TableColumn;
import dev.openrec.ingest.delimited.EventColumnFinder;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.IOCase;

/** The names and wildcard patterns with which the user selects a training set's features. No pattern selects all. */
record FeatureNamePatterns(Catalog catalog, List<String> patterns) {
    FeatureNamePatterns {
        patterns = patterns.isEmpty() ? List.of("*") : patterns;
    }

    private record Candidate(EntityKind kind, Feature feature) {
        String column() {
            return kind + "_" + feature.name();
        }

        SelectedFeatures.FeatureColumn columnIn(Catalog catalog) {
            int index = catalog.featuresOf(kind).all().indexOf(feature);
            return new SelectedFeatures.FeatureColumn(
                    kind,
                    index,
                    new TableColumn(column(), TableColumn.of(feature).type()));
        }
    }

    /**
     * Says which columns the labels must have: a time, and an id for each kind of entity that a pattern matches. A
     * pattern that matches several kinds does not require a session column, or a column that the user left out.
     */
    EventColumnFinder columnFinder(Map<String, String> userColumns) {
        Set<String> required = new HashSet<>(Set.of(LabelTimeAndEntities.TIME));
        for (String pattern : patterns) {
            Set<EntityKind> kinds =
                    matches(pattern).stream().map(Candidate::kind).collect(Collectors.toSet());
            kinds.stream()
                    .filter(kind -> kinds.size() == 1
                            || (kind != EntityKind.SESSION
                                    && !EventColumnFinder.leavesOut(userColumns, kind.toString())))
                    .forEach(kind -> required.add(kind.toString()));
        }
        return new EventColumnFinder(
                required,
                Stream.of(EntityKind.values()).map(EntityKind::toString).collect(Collectors.toSet()),
                userColumns);
    }

    /** Selects the matching features of those kinds of entity that the labels have a column for. */
    SelectedFeatures select(Set<String> fields) {
        Set<Candidate> chosen = new LinkedHashSet<>();
        for (String pattern : patterns) {
            List<Candidate> found = matches(pattern).stream()
                    .filter(candidate -> fields.contains(candidate.kind().toString()))
                    .toList();
            if (found.isEmpty()) {
                throw new UsageException("The labels have no user, item or session column for the features "
                        + Strings.quote(pattern) + ".");
            }
            chosen.addAll(found);
        }
        Map<EntityKind, List<Feature>> byKind = new EnumMap<>(EntityKind.class);
        chosen.forEach(one ->
                byKind.computeIfAbsent(one.kind(), kind -> new ArrayList<>()).add(one.feature()));
        Map<EntityKind, EntityKindFeatures> sets = new EnumMap<>(EntityKind.class);
        byKind.forEach((kind, features) -> sets.put(kind, EntityKindFeatures.of(features)));
        Catalog narrowed = new Catalog(catalog.version(), catalog.sha256(), sets);
        return new SelectedFeatures(
                narrowed, chosen.stream().map(one -> one.columnIn(narrowed)).toList());
    }

    /**
     * Matches the pattern against column names such as {@code user_event_count}. If none matches, matches it against
     * feature names, for every kind of entity. A star stands for any text.
     */
    private List<Candidate> matches(String pattern) {
        List<Candidate> all = Stream.of(EntityKind.values())
                .flatMap(kind -> catalog.featuresOf(kind).all().stream().map(feature -> new Candidate(kind, feature)))
                .toList();
        Predicate<String> fits = name -> FilenameUtils.wildcardMatch(name, pattern.strip(), IOCase.INSENSITIVE);
        List<Candidate> byColumn =
                all.stream().filter(one -> fits.test(one.column())).toList();
        List<Candidate> found = byColumn.isEmpty()
                ? all.stream().filter(one -> fits.test(one.feature().name())).toList()
                : byColumn;
        if (found.isEmpty()) {
            List<String> names = all.stream()
                    .flatMap(one -> Stream.of(one.column(), one.feature().name()))
                    .toList();
            throw new UsageException(OptionNameInMessage.FEATURES + ": there is no " + Strings.quote(pattern) + ". "
                    + FeatureNameSuggester.suggest(pattern, names));
        }
        return found;
    }
}
