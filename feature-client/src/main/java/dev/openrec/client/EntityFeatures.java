package dev.openrec.client;

import dev.openrec.core.compact.PublishedFeature;
import dev.openrec.core.compact.ValuesAtTime;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * The requested features of one entity. A feature is given by its name, or by its position in {@link #featureNames}, which is
 * faster.
 */
public final class EntityFeatures {
    private final String id;
    private final FeatureSelection selection;

    /** Null for an unknown entity. */
    private final @Nullable ValuesAtTime values;

    /** For each selected feature, its index in {@link #values}, or {@link FeatureSelection#ABSENT}. */
    private final int[] indexes;

    EntityFeatures(String id, FeatureSelection selection, @Nullable ValuesAtTime values, int[] indexes) {
        this.id = id;
        this.selection = selection;
        this.values = values;
        this.indexes = indexes;
    }

    public String id() {
        return id;
    }

    /** Whether Redis has a snapshot of the entity. An entity whose events have all been deleted is known, and its counts are 0. */
    public boolean isKnown() {
        return values != null;
    }

    public List<String> featureNames() {
        return selection.names();
    }

    /** Returns a Double, a String, a List of either, a Map from String to Double, or null. Check the {@link #status} too. */
    public @Nullable Object value(String feature) {
        return value(selection.positionOf(feature));
    }

    public @Nullable Object value(int position) {
        return values == null || indexes[position] == FeatureSelection.ABSENT
                ? null
                : values.values()[indexes[position]];
    }

    /** Returns a numeric feature, or empty if its value is null. */
    public OptionalDouble number(String feature) {
        Object value = value(feature);
        if (value != null && !(value instanceof Double)) {
            throw new IllegalArgumentException("The feature " + feature + " is not a number.");
        }
        return value == null ? OptionalDouble.empty() : OptionalDouble.of((Double) value);
    }

    public FeatureStatus status(String feature) {
        return status(selection.positionOf(feature));
    }

    public FeatureStatus status(int position) {
        if (values == null) {
            return FeatureStatus.UNKNOWN_ENTITY;
        }
        return indexes[position] != FeatureSelection.ABSENT && values.isCurrent(indexes[position])
                ? FeatureStatus.CURRENT
                : FeatureStatus.NOT_CURRENT;
    }

    /**
     * Returns the time for which the value is exact, or empty if Redis has no value. For a current value it is the time of the
     * request, or the snapshot's as-of time if that is later, as it is for an entity with an event in the future.
     */
    public Optional<Instant> asOf(String feature) {
        return asOf(selection.positionOf(feature));
    }

    public Optional<Instant> asOf(int position) {
        long time = values == null || indexes[position] == FeatureSelection.ABSENT
                ? ValuesAtTime.NO_VALUE
                : values.valueTimes()[indexes[position]];
        return time == ValuesAtTime.NO_VALUE ? Optional.empty() : Optional.of(Instant.ofEpochSecond(time));
    }

    /** Whether the feature can change while the entity has no new event. */
    public boolean changesWithTime(String feature) {
        return selection.feature(selection.positionOf(feature)).timeDependence()
                != PublishedFeature.TimeDependence.NONE;
    }

    /** Returns every requested value by name, in the order of the request. */
    public Map<String, @Nullable Object> toMap() {
        Map<String, @Nullable Object> all = new LinkedHashMap<>();
        featureNames().forEach(name -> all.put(name, value(name)));
        return all;
    }

    @Override
    public String toString() {
        return id + (isKnown() ? " " + toMap() : " (unknown)");
    }
}
