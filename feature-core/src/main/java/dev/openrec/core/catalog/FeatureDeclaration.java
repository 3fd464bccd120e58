package dev.openrec.core.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.core.feature.EntityKind;
import java.util.Optional;

/** One entry in the {@code features} list of a catalog file. */
public record FeatureDeclaration(JsonNode json) {
    static final String BEHAVIOUR = "behavior";

    /** Returns the name to show to users, such as {@code user.event_count}. */
    public String label() {
        return isComputedHere() || !json.path("id").isTextual()
                ? key()
                : json.path("id").asText();
    }

    /** Returns the key that identifies this feature across catalog versions. */
    public String key() {
        return entity() + "." + name();
    }

    public String name() {
        return json.path("name").asText();
    }

    public Optional<EntityKind> kind() {
        return EntityKind.BUILT_IN.stream()
                .filter(kind -> kind.toString().equals(entity()))
                .findFirst();
    }

    /** Whether this is an online behaviour feature. Other services compute the remaining entries. */
    public boolean isComputedHere() {
        return group().equals(BEHAVIOUR) && online().booleanValue();
    }

    public String definitionVersion() {
        JsonNode version = json.path("definition_version");
        return version.isNumber() ? FlattenedJson.canonicalJson(version) : version.asText("none");
    }

    public FlattenedJson definition() {
        return FlattenedJson.ofDefinition(this);
    }

    /** Returns every term of the entry, including descriptions and tags, which do not affect the feature's values. */
    public FlattenedJson allTerms() {
        return FlattenedJson.of(json);
    }

    String entity() {
        return json.path("entity").asText();
    }

    String group() {
        return json.path("group").asText();
    }

    JsonNode online() {
        return json.at("/materialization/online");
    }
}
