package dev.openrec.server;

import static dev.openrec.server.RefusedRequestException.badRequest;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.openrec.client.FeatureRequest;
import dev.openrec.core.message.Strings;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.eclipse.jetty.http.HttpStatus;

/**
 * The body of a request to {@code /get-online-features}. As in Feast, members that the protocol does not know are ignored.
 *
 * @param columns the lists of ids by their names, as they were sent; all have {@code rows} elements
 */
record OnlineFeaturesRequest(
        List<Reference> features, Map<String, JsonNode> columns, int rows, boolean fullFeatureNames) {
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    /** Bounds the reply, which repeats each list of ids, and the keys that one request can make Redis read. */
    private static final int MAX_KINDS = 64;

    /** A feature as the request names it. The name may be {@link FeatureRequest#ALL_FEATURES}. */
    record Reference(String kind, String name) {
        @Override
        public String toString() {
            return kind + ":" + name;
        }
    }

    static OnlineFeaturesRequest parse(byte[] body, int maxRows) {
        JsonNode json;
        try {
            json = JSON.readTree(body);
        } catch (IOException e) {
            String cause = e instanceof JsonProcessingException syntax ? syntax.getOriginalMessage() : e.getMessage();
            // Jackson's description of the source says only that the source is not shown.
            throw badRequest(
                    "The body is not valid JSON: " + String.valueOf(cause).replaceAll("Source: [^;]*; ", ""));
        }
        if (json.hasNonNull("feature_service")) {
            throw badRequest("openrec has no feature services. List the features in \"features\", as in [\"item:*\"].");
        }
        JsonNode fullNames = json.path("full_feature_names");
        if (json.hasNonNull("full_feature_names") && !fullNames.isBoolean()) {
            throw badRequest("\"full_feature_names\" must be true or false.");
        }
        List<Reference> features = referencesIn(json.path("features"));
        Map<String, JsonNode> columns = columnsIn(json.path("entities"), maxRows);
        return new OnlineFeaturesRequest(
                features, columns, columns.values().iterator().next().size(), fullNames.booleanValue());
    }

    private static List<Reference> referencesIn(JsonNode features) {
        if (!features.isArray() || features.isEmpty()) {
            throw badRequest(
                    "\"features\" must list at least one feature, as in [\"user:event_count_7d\", \"item:*\"].");
        }
        Set<Reference> references = new LinkedHashSet<>();
        for (JsonNode feature : features) {
            String[] parts = feature.asText().split(":", 2);
            if (!feature.isTextual() || parts.length < 2) {
                throw badRequest("A feature must be written as ENTITY:NAME, as in \"item:event_ctr\", and not as "
                        + Strings.shorten(feature.toString()) + ".");
            }
            references.add(new Reference(parts[0], parts[1]));
        }
        if (references.stream().map(Reference::kind).distinct().count() > MAX_KINDS) {
            throw badRequest("\"features\" may name at most " + MAX_KINDS + " kinds of entity.");
        }
        return List.copyOf(references);
    }

    private static Map<String, JsonNode> columnsIn(JsonNode entities, int maxRows) {
        if (!entities.isObject() || entities.isEmpty() || entities.size() > MAX_KINDS) {
            throw badRequest(
                    "\"entities\" must have from 1 to " + MAX_KINDS + " lists of ids, as in {\"user\": [\"u1\"]}.");
        }
        Map<String, JsonNode> columns = new LinkedHashMap<>();
        Map.Entry<String, JsonNode> first = entities.properties().iterator().next();
        for (Map.Entry<String, JsonNode> column : entities.properties()) {
            String name = Strings.quote(column.getKey());
            JsonNode ids = column.getValue();
            if (!ids.isArray()) {
                throw badRequest("The ids of " + name + " must be a list.");
            } else if (ids.size() > maxRows) {
                throw new RefusedRequestException(
                        HttpStatus.PAYLOAD_TOO_LARGE_413,
                        name + " has " + ids.size() + " ids, and the limit is " + maxRows
                                + " rows (serve.max-rows). Split the request.");
            } else if (ids.size() != first.getValue().size()) {
                throw badRequest(name + " has " + ids.size() + " ids, and " + Strings.quote(first.getKey()) + " has "
                        + first.getValue().size()
                        + ". Each list needs an id for every row, so repeat an id that the rows share.");
            }
            for (JsonNode id : ids) {
                if (!id.isTextual() && !id.isNumber() && !id.isNull()) {
                    throw badRequest("An id of " + name + " must be text, a number or null, and not "
                            + Strings.shorten(id.toString()) + ".");
                }
            }
            columns.put(column.getKey(), ids);
        }
        return columns;
    }
}
