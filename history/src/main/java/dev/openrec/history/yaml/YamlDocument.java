package dev.openrec.history.yaml;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.custom.DefinitionMistake;
import dev.openrec.core.message.Strings;
import java.io.ByteArrayInputStream;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** A YAML file as a JSON tree in which every scalar is text, spelled as in the file. It knows the line of each value. */
public final class YamlDocument {
    public static final int MAX_BYTES = 1 << 20;

    /** Aliases can make a small file stand for a huge or endless tree. Valid files are far below these limits. */
    private static final int MAX_VALUES = 200_000;

    private static final int MAX_DEPTH = 8;

    private final String description;
    private final Map<JsonPointer, Integer> lines = new HashMap<>();
    private final Set<JsonPointer> singleQuoted = new HashSet<>();
    private final List<DefinitionMistake> repeatedKeys = new ArrayList<>();
    private final JsonNode json;

    /** Fails if the bytes are not YAML. The description completes the words "Cannot read". */
    public YamlDocument(String description, byte[] bytes) {
        this.description = description;
        this.json =
                compose(bytes).map(root -> toJson(root, JsonPointer.empty(), 0)).orElse(MissingNode.getInstance());
    }

    /** Returns a missing node for an empty file. */
    public JsonNode json() {
        return json;
    }

    /** Returns the mistakes that the tree does not show, since it keeps only the first value of a key. */
    public List<DefinitionMistake> repeatedKeys() {
        return repeatedKeys;
    }

    /** A key that is missing gets the line of the mapping that lacks it. */
    public int lineOf(@Nullable JsonPointer place) {
        return place == null ? 1 : lines.containsKey(place) ? lines.get(place) : lineOf(place.head());
    }

    public boolean isSingleQuoted(JsonPointer place) {
        return singleQuoted.contains(place);
    }

    private Optional<Node> compose(byte[] bytes) {
        if (bytes.length > MAX_BYTES) {
            throw unreadable("it is larger than the limit of 1 MiB");
        }
        LoadSettings settings = LoadSettings.builder()
                .setSchema(new CoreSchema())
                .setMaxAliasesForCollections(MAX_VALUES)
                .build();
        try {
            return new Compose(settings).composeInputStream(new ByteArrayInputStream(bytes));
        } catch (MarkedYamlEngineException e) {
            throw unreadable("it is not valid YAML" + placeOf(e.getProblemMark()) + ": " + e.getProblem()
                    + (e.getContextMark().isPresent() ? ", " + e.getContext() + placeOf(e.getContextMark()) : ""));
        } catch (YamlEngineException e) {
            throw unreadable(
                    e.getCause() instanceof CharacterCodingException
                            ? "it is not UTF-8 text"
                            : "it is not valid YAML: " + e.getMessage());
        } catch (StackOverflowError e) {
            // The library has no limit on nesting, and composes by recursion.
            throw unreadable("it is nested too deeply");
        }
    }

    private JsonNode toJson(Node node, JsonPointer place, int depth) {
        lines.putIfAbsent(place, startLineOf(node));
        if (depth > MAX_DEPTH || lines.size() > MAX_VALUES) {
            throw unreadable("it is nested too deeply, or has too many values" + placeOf(node.getStartMark()));
        }
        if (node instanceof SequenceNode sequence) {
            ArrayNode array = JsonNodeFactory.instance.arrayNode();
            sequence.getValue()
                    .forEach(element -> array.add(toJson(element, place.appendIndex(array.size()), depth + 1)));
            return array;
        } else if (node instanceof MappingNode mapping) {
            ObjectNode object = JsonNodeFactory.instance.objectNode();
            for (NodeTuple member : mapping.getValue()) {
                if (!(member.getKeyNode() instanceof ScalarNode key)) {
                    throw unreadable("a key is a list or a mapping"
                            + placeOf(member.getKeyNode().getStartMark()));
                } else if (object.has(key.getValue())) {
                    reportRepeated(key, place);
                    continue;
                }
                JsonPointer ofMember = place.appendProperty(key.getValue());
                lines.put(ofMember, startLineOf(key));
                object.set(key.getValue(), toJson(member.getValueNode(), ofMember, depth + 1));
            }
            return object;
        }
        if (((ScalarNode) node).getScalarStyle() == ScalarStyle.SINGLE_QUOTED) {
            singleQuoted.add(place);
        }
        return node.getTag().equals(Tag.NULL)
                ? NullNode.instance
                : TextNode.valueOf(Strings.asStored(((ScalarNode) node).getValue()));
    }

    private void reportRepeated(ScalarNode key, JsonPointer mapping) {
        // The repeat has no place in the tree, so its line is kept under a place of its own.
        JsonPointer place = mapping.appendProperty("repeat " + repeatedKeys.size());
        lines.put(place, startLineOf(key));
        repeatedKeys.add(new DefinitionMistake(
                place,
                "the key " + Strings.quote(key.getValue()) + " is repeated",
                "Write it once. Where a key takes several values, they go in a list, as in [a, b].",
                null,
                List.of()));
    }

    private static int startLineOf(Node node) {
        return node.getStartMark().orElseThrow().getLine() + 1;
    }

    private static String placeOf(Optional<Mark> mark) {
        return mark.map(at -> " at line " + (at.getLine() + 1) + ", column " + (at.getColumn() + 1))
                .orElse("");
    }

    private OpenrecException unreadable(String cause) {
        return new OpenrecException("Cannot read " + description + ": " + cause + ".");
    }
}
