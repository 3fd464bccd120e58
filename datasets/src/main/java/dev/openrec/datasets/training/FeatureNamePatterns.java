package dev.openrec.datasets.training;

import dev.openrec.core.UsageException;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.Feature;
import dev.openrec.core.feature.FeatureSet;
import dev.openrec.core.message.Strings;
import dev.openrec.datasets.FeatureNameSuggester;
import dev.openrec.history.table.TableColumn;
import dev.openrec.ingest.delimited.EventColumnFinder;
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

/** What {@code --features} asks for; without a pattern, everything. */
record FeatureNamePatterns(Catalog catalog, List<String> patterns) {
    FeatureNamePatterns {
        patterns = patterns.isEmpty() ? List.of("*") : patterns;
    }

    private record Candidate(EntityKind kind, Feature feature) {
        String column() {
            return kind + "_" + feature.name();
        }
    }

    /** Labels need a time, and a column for each kind that is asked for; one for sessions only if nothing else will do. */
    EventColumnFinder columnsWanted(Map<String, String> given) {
        Set<String> required = new HashSet<>(Set.of(TrainingLabel.TIME));
        for (String pattern : patterns) {
            Set<EntityKind> kinds =
                    matches(pattern).stream().map(Candidate::kind).collect(Collectors.toSet());
            kinds.stream()
                    .filter(kind -> kinds.size() == 1
                            || (kind != EntityKind.SESSION && !EventColumnFinder.leavesOut(given, kind.toString())))
                    .forEach(kind -> required.add(kind.toString()));
        }
        return new EventColumnFinder(
                required,
                Stream.of(EntityKind.values()).map(EntityKind::toString).collect(Collectors.toSet()),
                given);
    }

    /** Among the kinds whose fields the labels have. */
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
        Map<EntityKind, FeatureSet> sets = new EnumMap<>(EntityKind.class);
        chosen.stream()
                .collect(Collectors.groupingBy(
                        Candidate::kind, Collectors.mapping(Candidate::feature, Collectors.toList())))
                .forEach((kind, features) -> sets.put(kind, FeatureSet.of(features)));
        Catalog narrowed = new Catalog(catalog.version(), catalog.sha256(), sets);
        return new SelectedFeatures(
                narrowed,
                chosen.stream()
                        .map(one -> new SelectedFeatures.FeatureColumn(
                                one.kind(),
                                narrowed.featuresOf(one.kind()).all().indexOf(one.feature()),
                                new TableColumn(
                                        one.column(),
                                        TableColumn.of(one.feature()).type())))
                        .toList());
    }

    /** A column's name, or a feature's for every kind that has it. A star stands for any text. */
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
            throw new UsageException("--features: there is no " + Strings.quote(pattern) + ". "
                    + FeatureNameSuggester.suggest(
                            pattern,
                            all.stream()
                                    .flatMap(one -> Stream.of(
                                            one.column(), one.feature().name()))
                                    .toList()));
        }
        return found;
    }
}
