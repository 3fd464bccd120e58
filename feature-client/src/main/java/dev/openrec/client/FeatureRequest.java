package dev.openrec.client;

import dev.openrec.core.feature.CustomEntity;
import dev.openrec.core.message.Strings;
import java.util.ArrayList;
import java.util.List;

/**
 * The entities and the features to read in one call. A request is immutable.
 *
 * <pre>{@code
 * FeatureRequest.of("user", List.of("u1"), "event_count_7d").and("item", candidates, "event_ctr", "event_ctr_7d")
 * }</pre>
 */
public final class FeatureRequest {
    /** In place of a feature's name, this stands for all the features of a kind. */
    public static final String ALL_FEATURES = "*";

    private static final FeatureRequest EMPTY = new FeatureRequest(List.of());

    final List<Part> parts;

    record Part(String kind, List<String> ids, List<String> features) {}

    private FeatureRequest(List<Part> parts) {
        this.parts = parts;
    }

    public static FeatureRequest empty() {
        return EMPTY;
    }

    /** See {@link #and}. */
    public static FeatureRequest of(String kind, List<String> ids, String... features) {
        return EMPTY.and(kind, ids, features);
    }

    /** Returns the id of a custom entity of two fields. */
    public static String idOf(String firstField, String secondField) {
        return CustomEntity.idOf(List.of(firstField, secondField));
    }

    /**
     * Returns this request with another kind of entity.
     *
     * @param kind {@code user}, {@code item}, {@code session} or a custom entity. A request may name each kind once.
     * @param ids may repeat, and each is read once
     * @param features none means all of them
     */
    public FeatureRequest and(String kind, List<String> ids, String... features) {
        if (parts.stream().anyMatch(part -> part.kind().equals(kind))) {
            throw new IllegalArgumentException(
                    "The request already names " + Strings.quote(kind) + ". Give all of its ids and features at once.");
        }
        List<Part> more = new ArrayList<>(parts);
        more.add(new Part(kind, List.copyOf(ids), features.length == 0 ? List.of(ALL_FEATURES) : List.of(features)));
        return new FeatureRequest(List.copyOf(more));
    }
}
