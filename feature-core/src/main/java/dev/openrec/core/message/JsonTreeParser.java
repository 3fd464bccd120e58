package dev.openrec.core.message;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.POJONode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.openrec.core.message.RejectionException.Reason;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Parses a JSON object into a tree that keeps each number's original text, which Jackson's own trees lose. */
public final class JsonTreeParser {
    public static final int MAX_DEPTH = 64;

    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
    private static final JsonFactory JSON = JsonFactory.builder()
            .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_DEPTH)
                    .maxNumberLength(Message.MAX_BYTES)
                    .maxNameLength(Message.MAX_BYTES)
                    .build())
            .build();

    private JsonTreeParser() {}

    public static ObjectNode parse(String json) throws RejectionException {
        return (ObjectNode) parse(json, first -> first == JsonToken.START_OBJECT);
    }

    /** Like {@link #parse}, but also takes an array, a string, a number, a boolean or null. */
    public static JsonNode parseValue(String json) throws RejectionException {
        return parse(json, Objects::nonNull);
    }

    private static JsonNode parse(String json, Predicate<@Nullable JsonToken> mayBeFirst) throws RejectionException {
        try (JsonParser parser = JSON.createParser(json)) {
            if (!mayBeFirst.test(parser.nextToken())) {
                throw new RejectionException(Reason.NOT_JSON, "not a JSON object");
            }
            JsonNode value = value(parser);
            if (parser.nextToken() != null) {
                throw new RejectionException(Reason.NOT_JSON, "more text follows the JSON object");
            }
            return value;
        } catch (StreamConstraintsException e) {
            throw tooDeep();
        } catch (JsonProcessingException e) {
            throw new RejectionException(
                    Reason.NOT_JSON,
                    "cut or malformed JSON at character " + (e.getLocation().getCharOffset() + 1));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static void checkRoomForOneMoreLevel(JsonNode json) throws RejectionException {
        if (depthOf(json) >= MAX_DEPTH) {
            throw tooDeep();
        }
    }

    private static int depthOf(JsonNode container) {
        int deepest = 0;
        for (JsonNode child : container) {
            if (child.isContainerNode()) {
                deepest = Math.max(deepest, depthOf(child));
            }
        }
        return deepest + 1;
    }

    public static RejectionException tooDeep() {
        return new RejectionException(Reason.TOO_DEEP, "JSON nested deeper than " + MAX_DEPTH + " levels");
    }

    /**
     * Returns the source text of a top-level member whose value is an object. If the name repeats, the last one is
     * used.
     */
    static String sourceOf(String member, String validJson) {
        String source = "";
        try (JsonParser parser = JSON.createParser(validJson)) {
            parser.nextToken();
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                boolean wanted = parser.nextToken() == JsonToken.START_OBJECT && name.equals(member);
                int start = (int) parser.currentTokenLocation().getCharOffset();
                parser.skipChildren();
                if (wanted) {
                    source = validJson.substring(
                            start, (int) parser.currentTokenLocation().getCharOffset() + 1);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return source;
    }

    /** A string, number or boolean as text; null for anything else. */
    public static @Nullable String scalar(JsonNode node) {
        if (node.isTextual()) {
            return Strings.asStored(node.textValue());
        }
        if (node instanceof POJONode holder && holder.getPojo() instanceof RawValue number) {
            return number.rawValue().toString();
        }
        return node.isBoolean() ? node.asText() : null;
    }

    /** Returns the node of a number, as {@link #parse} makes it. The text must be a JSON number. */
    public static JsonNode number(String text) {
        return NODES.rawValueNode(new RawValue(text));
    }

    /** Returns a JSON null for NaN and the infinities. */
    public static JsonNode number(double value) {
        return floatingPoint(value, Math.ulp(value));
    }

    public static JsonNode number(float value) {
        return floatingPoint(Double.parseDouble(Float.toString(value)), Math.ulp(value));
    }

    /** A value that cannot be told from the next whole number is written with an exponent, so that no id or time is read from it. */
    private static JsonNode floatingPoint(double value, double precision) {
        if (!Double.isFinite(value)) {
            return NODES.nullNode();
        }
        int uncertainDigits = precision > 1 ? (int) Math.ceil(Math.log10(precision)) : 0;
        return number(
                uncertainDigits == 0
                        ? DecimalText.plain(value)
                        : BigDecimal.valueOf(value)
                                .setScale(-uncertainDigits, RoundingMode.HALF_EVEN)
                                .toString());
    }

    private static ObjectNode object(JsonParser parser) throws IOException {
        ObjectNode object = NODES.objectNode();
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            parser.nextToken();
            object.set(name, value(parser));
        }
        return object;
    }

    private static JsonNode value(JsonParser parser) throws IOException {
        return switch (parser.currentToken()) {
            case START_OBJECT -> object(parser);
            case START_ARRAY -> {
                ArrayNode array = NODES.arrayNode();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    array.add(value(parser));
                }
                yield array;
            }
            case VALUE_STRING -> NODES.textNode(parser.getText());
            case VALUE_TRUE, VALUE_FALSE -> NODES.booleanNode(parser.getBooleanValue());
            case VALUE_NULL -> NODES.nullNode();
            default -> number(parser.getText());
        };
    }
}
