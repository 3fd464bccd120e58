package dev.openrec.catalog.yaml;

import com.fasterxml.jackson.core.JsonPointer;
import dev.openrec.core.catalog.DriftFinding;
import dev.openrec.core.custom.CustomFeatureDefinitions;
import dev.openrec.core.custom.DefinitionMistake;
import dev.openrec.core.message.MessageSchema;
import dev.openrec.history.spelling.NearestWord;
import dev.openrec.history.yaml.YamlDocument;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Definitions of custom features, and where they came from.
 *
 * @param yaml null for definitions that a data folder has stored
 */
public record CustomFeatureFile(
        String name,
        CustomFeatureDefinitions definitions,
        @Nullable YamlDocument yaml) {
    public static CustomFeatureFile inUse(CustomFeatureDefinitions definitions) {
        return new CustomFeatureFile("the custom features in use", definitions, null);
    }

    /** Describes these mistakes and the repeated keys in the order of their lines. */
    public List<DriftFinding> findingsFor(List<DefinitionMistake> mistakes) {
        return Stream.concat(yaml == null ? Stream.empty() : yaml.repeatedKeys().stream(), mistakes.stream())
                .sorted(Comparator.comparingInt(mistake -> lineOf(mistake.place())))
                .map(mistake -> new DriftFinding(
                        "invalid-definition", describe(mistake.place()), mistake.detail(), remedyFor(mistake)))
                .distinct()
                .toList();
    }

    private String describe(JsonPointer place) {
        if (yaml != null) {
            return name + " line " + lineOf(place);
        }
        JsonPointer feature = place;
        while (feature.head() != null && !definitions.json().at(feature).has("op")) {
            feature = feature.head();
        }
        return "the custom feature "
                + definitions.json().at(feature).path("name").asText();
    }

    private int lineOf(JsonPointer place) {
        return yaml == null ? 1 : yaml.lineOf(place);
    }

    private static String remedyFor(DefinitionMistake mistake) {
        return mistake.unknownWord() == null
                ? mistake.remedy()
                : ("The nearest is " + nearest(mistake.validWords(), mistake.unknownWord()) + ". " + mistake.remedy())
                        .strip();
    }

    /** A word that resembles no field most likely names a member of {@code extFields}, which is then the last choice. */
    private static String nearest(List<String> validWords, String word) {
        String nearest = NearestWord.among(validWords, word);
        String last = validWords.get(validWords.size() - 1);
        return last.startsWith(MessageSchema.EXT_PREFIX) && 2 * NearestWord.distance(word, nearest) > word.length()
                ? last
                : nearest;
    }
}
