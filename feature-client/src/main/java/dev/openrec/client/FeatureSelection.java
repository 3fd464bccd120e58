package dev.openrec.client;

import dev.openrec.core.compact.PublishedFeature;
import dev.openrec.core.compact.ValuesAtTime;
import dev.openrec.core.message.Strings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The features that one call reads for one kind of entity, under the current definitions. */
final class FeatureSelection {
    /** The index of a feature that a snapshot lacks, because the feature or its entity was defined otherwise then. */
    static final int ABSENT = -1;

    private final List<PublishedFeature> features = new ArrayList<>();
    private final Map<String, Integer> positions = new HashMap<>();
    private final List<String> names;
    private final List<String> idFields;
    private final Map<KindDefinitions, int[]> indexesByDefinitions = new HashMap<>();

    FeatureSelection(KindDefinitions current, List<String> requested) {
        for (String name : new LinkedHashSet<>(requested)) {
            for (PublishedFeature feature : name.equals(FeatureRequest.ALL_FEATURES)
                    ? current.layout.features()
                    : List.of(current.feature(name))) {
                if (positions.putIfAbsent(feature.name(), features.size()) == null) {
                    features.add(feature);
                }
            }
        }
        idFields = current.idFields;
        names = features.stream().map(PublishedFeature::name).toList();
    }

    List<String> names() {
        return names;
    }

    PublishedFeature feature(int position) {
        return features.get(position);
    }

    int positionOf(String name) {
        Integer position = positions.get(name);
        if (position == null) {
            throw new IllegalArgumentException("The request did not name the feature " + Strings.quote(name) + ".");
        }
        return position;
    }

    /** Returns each feature's index among the values of a snapshot that has these definitions, or that has none. */
    int[] indexesIn(@Nullable KindDefinitions ofSnapshot) {
        return indexesByDefinitions.computeIfAbsent(
                ofSnapshot,
                unseen -> features.stream()
                        .mapToInt(feature -> ofSnapshot == null || !ofSnapshot.idFields.equals(idFields)
                                ? ABSENT
                                : ofSnapshot.indexOf(feature))
                        .toArray());
    }

    /** Whether summing the snapshot's buckets could make one of the features current. */
    boolean needsBuckets(ValuesAtTime values, int[] indexes) {
        for (int position = 0; position < indexes.length; position++) {
            if (indexes[position] != ABSENT
                    && !values.isCurrent(indexes[position])
                    && features.get(position).canBeSummedFromBuckets()) {
                return true;
            }
        }
        return false;
    }
}
