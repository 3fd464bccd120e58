package dev.openrec.catalog.yaml;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.custom.CustomFeatureDefinitions;
import dev.openrec.core.custom.DefinitionMistake;
import dev.openrec.core.message.Strings;
import java.io.ByteArrayInputStream;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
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

/** Reads the YAML of a file of custom features, and keeps each scalar's spelling and each value's line. */
public final class CustomFeatureYamlReader {
    private static final int MAX_BYTES = 1 << 20;

    /** Aliases can make a small file stand for a huge or endless tree. Valid files are far below these limits. */
    private static final int MAX_VALUES = 200_000;

    private static final int MAX_DEPTH = 8;
    private static final Pattern FILE_NAME = Pattern.compile("(?i)\\.ya?ml$");
    private static final Pattern SECTION = Pattern.compile("(?m)^\\W{0,3}(?<![\"'])(features|entities):");

    private final String name;
    private final Map<JsonPointer, Integer> lines = new HashMap<>();
    private final List<DefinitionMistake> repeatedKeys = new ArrayList<>();

    private CustomFeatureYamlReader(String name) {
        this.name = name;
    }

    /** Whether this is a file of custom features, and not a catalog file. The text is checked too, since a pipe has no extension. */
    public static boolean recognizes(String name, byte[] bytes) {
        return FILE_NAME.matcher(name).find()
                || SECTION.matcher(new String(bytes, UTF_8)).find();
    }

    /** Fails if the file is not YAML. It does not check the definitions. */
    public static CustomFeatureFile read(String name, byte[] bytes) {
        CustomFeatureYamlReader reader = new CustomFeatureYamlReader(name);
        JsonNode json = reader.toJson(reader.compose(bytes), JsonPointer.empty(), 0);
        return new CustomFeatureFile(name, new CustomFeatureDefinitions(json), reader.lines, reader.repeatedKeys);
    }

    private Node compose(byte[] bytes) {
        if (bytes.length > MAX_BYTES) {
            throw unreadable("it is larger than the limit of 1 MiB");
        }
        LoadSettings settings = LoadSettings.builder()
                .setSchema(new CoreSchema())
                .setMaxAliasesForCollections(MAX_VALUES)
                .build();
        try {
            return new Compose(settings)
                    .composeInputStream(new ByteArrayInputStream(bytes))
                    .orElseThrow(() -> unreadable("it is empty. To remove all custom features, write features: []"));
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
        lines.putIfAbsent(place, lineOf(node));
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
                lines.put(ofMember, lineOf(key));
                object.set(key.getValue(), toJson(member.getValueNode(), ofMember, depth + 1));
            }
            return object;
        }
        return node.getTag().equals(Tag.NULL)
                ? NullNode.instance
                : TextNode.valueOf(Strings.asStored(((ScalarNode) node).getValue()));
    }

    private void reportRepeated(ScalarNode key, JsonPointer mapping) {
        // The repeat has no place in the tree, so its line is kept under a place of its own.
        JsonPointer place = mapping.appendProperty("repeat " + repeatedKeys.size());
        lines.put(place, lineOf(key));
        repeatedKeys.add(new DefinitionMistake(
                place,
                "the key " + Strings.quote(key.getValue()) + " is repeated",
                "Write it once. Several values go in a list, as in type: [click, buy].",
                null,
                List.of()));
    }

    private static int lineOf(Node node) {
        return node.getStartMark().orElseThrow().getLine() + 1;
    }

    private static String placeOf(Optional<Mark> mark) {
        return mark.map(at -> " at line " + (at.getLine() + 1) + ", column " + (at.getColumn() + 1))
                .orElse("");
    }

    private OpenrecException unreadable(String cause) {
        return new OpenrecException("Cannot read the custom features in " + name + ": " + cause + ".");
    }
}
