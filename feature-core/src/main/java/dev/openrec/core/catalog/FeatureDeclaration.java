package dev.openrec.core.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.core.feature.EntityKind;
import java.util.Optional;
import java.util.stream.Stream;

/** One entry of a catalog's {@code features}. */
public record FeatureDeclaration(JsonNode json) {
    static final String BEHAVIOUR = "behavior";

    /** Such as {@code user.event_count}. */
    public String label() {
        return isComputedHere() || !json.path("id").isTextual()
                ? key()
                : json.path("id").asText();
    }

    /** What makes it the same feature in another catalog. */
    public String key() {
        return entity() + "." + name();
    }

    public String name() {
        return json.path("name").asText();
    }

    public Optional<EntityKind> kind() {
        return Stream.of(EntityKind.values())
                .filter(kind -> kind.toString().equals(entity()))
                .findFirst();
    }

    /** Whether it is an online behaviour feature. The other entries belong to other services. */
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

    /** Its descriptions and tags too. */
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
