package dev.openrec.core.custom;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.openrec.core.Digests;
import dev.openrec.core.catalog.FlattenedJson;
import java.util.List;

/**
 * The contents of a file of custom features, before any check. Every scalar is text, as the user wrote it, so that
 * {@code 007} and {@code no} keep their spelling.
 */
public record CustomFeatureDefinitions(JsonNode json) {
    public static final String ENTITIES = "entities";
    public static final String FEATURES = "features";

    /** The keys of a feature, in the order in which they are printed. */
    public static final List<String> FEATURE_KEYS =
            List.of("name", "entity", "op", "of", "p", "by", "k", "distinct", "half_life", "window", "where");

    public static final CustomFeatureDefinitions NONE =
            new CustomFeatureDefinitions(JsonNodeFactory.instance.objectNode());

    /** The stored form, whose hash identifies the definitions. */
    public record Stored(int format, JsonNode definitions) {
        public static final int FORMAT = 1;
    }

    public boolean isEmpty() {
        return json.path(FEATURES).isEmpty();
    }

    /** Returns the JSON of the {@link Stored} form. Comments, spacing and the order of keys do not affect it. */
    public byte[] toStoredBytes() {
        return ("{\"format\":" + Stored.FORMAT + ",\"definitions\":" + FlattenedJson.canonicalJson(json) + "}")
                .getBytes(UTF_8);
    }

    /** Returns an empty text if there are no features. */
    public String sha256() {
        return isEmpty() ? "" : Digests.sha256Of(toStoredBytes());
    }
}
