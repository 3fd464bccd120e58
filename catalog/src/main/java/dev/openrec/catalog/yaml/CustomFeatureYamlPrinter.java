package dev.openrec.catalog.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.openrec.core.custom.CustomFeatureDefinitions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;

/** Prints valid definitions as a file that gives the same definitions again, with one line for each entity and feature. */
public final class CustomFeatureYamlPrinter {
    /** Any other text is written as a JSON string, which YAML reads alike. */
    private static final Pattern PLAIN_SCALAR = Pattern.compile("(?!(?i:null)$)\\w[\\w.-]*");

    private CustomFeatureYamlPrinter() {}

    public static List<String> linesOf(CustomFeatureDefinitions definitions) {
        List<String> lines = new ArrayList<>();
        JsonNode entities = definitions.json().path(CustomFeatureDefinitions.ENTITIES);
        if (!entities.isEmpty()) {
            lines.add(CustomFeatureDefinitions.ENTITIES + ":");
            entities.properties().forEach(entity -> lines.add("  " + memberOf(entity)));
        }
        lines.add(CustomFeatureDefinitions.FEATURES + (definitions.isEmpty() ? ": []" : ":"));
        definitions
                .json()
                .path(CustomFeatureDefinitions.FEATURES)
                .forEach(feature -> lines.add("  - " + flowOf(feature)));
        return lines;
    }

    private static String flowOf(JsonNode value) {
        if (value.isObject()) {
            return value.properties().stream()
                    .sorted(Comparator.comparing(
                            member -> CustomFeatureDefinitions.FEATURE_KEYS.indexOf(member.getKey())))
                    .map(CustomFeatureYamlPrinter::memberOf)
                    .collect(Collectors.joining(", ", "{", "}"));
        } else if (value.isArray()) {
            return StreamSupport.stream(value.spliterator(), false)
                    .map(CustomFeatureYamlPrinter::flowOf)
                    .collect(Collectors.joining(", ", "[", "]"));
        }
        return value.isTextual() && PLAIN_SCALAR.matcher(value.textValue()).matches()
                ? value.textValue()
                : value.toString();
    }

    private static String memberOf(Map.Entry<String, JsonNode> member) {
        return flowOf(TextNode.valueOf(member.getKey())) + ": " + flowOf(member.getValue());
    }
}
