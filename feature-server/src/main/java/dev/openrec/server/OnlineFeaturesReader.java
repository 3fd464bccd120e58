package dev.openrec.server;

import static dev.openrec.server.RefusedRequestException.badRequest;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.client.EntityFeatures;
import dev.openrec.client.FeatureClient;
import dev.openrec.client.FeatureRequest;
import dev.openrec.client.FeatureResponse;
import dev.openrec.client.UnknownNameException;
import dev.openrec.core.FloatFormattedIdParser;
import dev.openrec.core.message.Strings;
import dev.openrec.history.spelling.NearestWord;
import dev.openrec.server.OnlineFeaturesRequest.Reference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Answers an {@link OnlineFeaturesRequest} with one call of the client. */
record OnlineFeaturesReader(FeatureClient client) {
    /** One feature for every row. A row without an id has null in {@code entities}. */
    record FeatureColumn(String name, List<@Nullable EntityFeatures> entities, int position) {}

    List<FeatureColumn> read(OnlineFeaturesRequest request) {
        try {
            return readKnownNames(request);
        } catch (UnknownNameException e) {
            throw badRequest(e.getMessage() + " Did you mean " + NearestWord.among(e.knownNames(), e.name()) + "?");
        }
    }

    private List<FeatureColumn> readKnownNames(OnlineFeaturesRequest request) {
        Map<String, List<String>> namesByKind = new LinkedHashMap<>();
        request.features()
                .forEach(feature -> namesByKind
                        .computeIfAbsent(feature.kind(), kind -> new ArrayList<>())
                        .add(feature.name()));
        Map<String, List<@Nullable String>> idsByKind = new HashMap<>();
        FeatureRequest toRead = FeatureRequest.empty();
        for (Map.Entry<String, List<String>> kind : namesByKind.entrySet()) {
            List<@Nullable String> ids = idsOf(kind.getKey(), request);
            idsByKind.put(kind.getKey(), ids);
            toRead = toRead.and(
                    kind.getKey(),
                    ids.stream().filter(Objects::nonNull).toList(),
                    kind.getValue().toArray(String[]::new));
        }
        FeatureResponse response = client.read(toRead);
        Map<String, List<@Nullable EntityFeatures>> rowsByKind = new HashMap<>();
        idsByKind.forEach((kind, ids) -> rowsByKind.put(
                kind,
                ids.stream()
                        .map(id -> id == null ? null : response.entity(kind, id))
                        .toList()));
        List<FeatureColumn> columns = new ArrayList<>();
        Set<String> names = new HashSet<>(request.columns().keySet());
        for (Reference feature : expand(request.features(), response)) {
            String name = request.fullFeatureNames() ? feature.kind() + "__" + feature.name() : feature.name();
            if (!names.add(name)) {
                throw badRequest("The reply would have two results named " + Strings.quote(name) + "."
                        + (request.fullFeatureNames() ? "" : " Set \"full_feature_names\" to true."));
            }
            columns.add(new FeatureColumn(
                    name,
                    requireNonNull(rowsByKind.get(feature.kind())),
                    response.featureNames(feature.kind()).indexOf(feature.name())));
        }
        return columns;
    }

    private static Set<Reference> expand(List<Reference> features, FeatureResponse response) {
        Set<Reference> expanded = new LinkedHashSet<>();
        for (Reference feature : features) {
            if (feature.name().equals(FeatureRequest.ALL_FEATURES)) {
                response.featureNames(feature.kind())
                        .forEach(name -> expanded.add(new Reference(feature.kind(), name)));
            } else {
                expanded.add(feature);
            }
        }
        return expanded;
    }

    /** A custom entity without a list of its own takes its ids from the lists of its fields, as join keys work in Feast. */
    private List<@Nullable String> idsOf(String kind, OnlineFeaturesRequest request) {
        JsonNode own = columnNamed(kind, request);
        List<JsonNode> parts = new ArrayList<>();
        List<String> fields = own == null ? client.idFieldsOf(kind) : List.of();
        fields.stream()
                .map(field -> columnNamed(field, request))
                .filter(Objects::nonNull)
                .forEach(parts::add);
        if (own != null) {
            parts.add(own);
        } else if (parts.isEmpty() || parts.size() < fields.size()) {
            throw badRequest("\"entities\" has no list named " + Strings.quote(kind)
                    + (fields.size() == 2 ? ", nor one for each of " + String.join(" and ", fields) : "")
                    + ". The nearest name that it has is "
                    + Strings.quote(NearestWord.among(request.columns().keySet(), kind)) + ".");
        }
        List<@Nullable String> ids = new ArrayList<>();
        for (int row = 0; row < request.rows(); row++) {
            String first = idIn(parts.get(0).get(row));
            String last = idIn(parts.get(parts.size() - 1).get(row));
            ids.add(
                    first == null || last == null
                            ? null
                            : parts.size() == 1 ? first : FeatureRequest.idOf(first, last));
        }
        return ids;
    }

    /** The list for {@code user} may also be named {@code user_id}, and that for {@code ext.brand} may be named {@code brand}. */
    private static @Nullable JsonNode columnNamed(String name, OnlineFeaturesRequest request) {
        String shortName = name.startsWith("ext.") ? name.substring("ext.".length()) : name;
        return Stream.of(name, shortName, shortName + "_id")
                .map(request.columns()::get)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    private static @Nullable String idIn(JsonNode id) {
        if (id.isNull()) {
            return null;
        }
        return id.isFloatingPointNumber() ? FloatFormattedIdParser.normalize(id.asText()) : id.asText();
    }
}
