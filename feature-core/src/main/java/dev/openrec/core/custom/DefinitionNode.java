package dev.openrec.core.custom;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.core.message.Strings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One value in a file of custom features or in a mapping. Its methods record a mistake and return null or nothing for a value that is
 * wrong, so that reading goes on and all mistakes are reported together.
 *
 * @param label what messages call the value
 */
public record DefinitionNode(JsonNode json, JsonPointer place, String label, List<DefinitionMistake> mistakes) {
    private static final int MAX_WORDS_LISTED = 24;

    public DefinitionNode get(String key) {
        return new DefinitionNode(json.path(key), place.appendProperty(key), key, mistakes);
    }

    public boolean isPresent() {
        return !json.isMissingNode();
    }

    /** Returns the sorted keys of a mapping. A value that is missing or empty has none. */
    public List<String> keys(String example) {
        if (!json.isObject() && isPresent() && !json.isNull()) {
            report(label + " is not a mapping", "Write it as in " + example + ".");
        }
        return json.properties().stream().map(Map.Entry::getKey).sorted().toList();
    }

    /** Returns the elements of a list, or else this value alone, or nothing if the value is missing. */
    public List<DefinitionNode> oneOrMore() {
        if (!json.isArray()) {
            return isPresent() ? List.of(this) : List.of();
        } else if (json.isEmpty()) {
            report(label + " is an empty list", "Give at least one value.");
        }
        return elements();
    }

    public List<DefinitionNode> elements() {
        return IntStream.range(0, json.isArray() ? json.size() : 0)
                .mapToObj(index -> new DefinitionNode(json.get(index), place.appendIndex(index), label, mistakes))
                .toList();
    }

    /** Returns the text of a value that is required. */
    public @Nullable String text(String example) {
        if (json.isValueNode() && !json.isNull() && !Strings.isBlank(json.asText())) {
            return json.asText();
        }
        String problem = json.isContainerNode() ? " must be a single value" : isPresent() ? " is empty" : " is missing";
        report(label + problem, "Write it as in " + label + ": " + example + ".");
        return null;
    }

    /** Parses a required value. {@code expected} completes the sentence "It must be ...". */
    public <T> @Nullable T parse(Function<String, Optional<T>> parser, String expected, String example) {
        String text = text(example);
        T value = text == null ? null : parser.apply(text).orElse(null);
        if (text != null && value == null) {
            report(label + " is " + Strings.quote(text), "It must be " + expected + ", as in " + example + ".");
        }
        return value;
    }

    /** Returns a required value that must be one of these words. */
    public @Nullable String oneOf(String noun, List<String> words) {
        String text = text(words.get(0));
        if (text != null && !words.contains(text)) {
            reportUnknown(noun, text, words);
            return null;
        }
        return text;
    }

    public void report(String detail, String remedy) {
        mistakes.add(new DefinitionMistake(place, detail, remedy, null, List.of()));
    }

    public void reportUnknown(String noun, String word, List<String> validWords) {
        String remedy =
                validWords.size() > MAX_WORDS_LISTED ? "" : "The choices are " + String.join(", ", validWords) + ".";
        mistakes.add(new DefinitionMistake(
                place, "there is no " + noun + " " + Strings.quote(word), remedy, word, validWords));
    }
}
