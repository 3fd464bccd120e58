package dev.openrec.core.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.core.message.RejectionException.Reason;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads a JSON object's fields as leniently as OpenRec's services do: 7 is accepted as a string, and "7" as an integer.
 */
record LenientJsonFields(JsonNode object) {
    private static final int MAX_BYTES_PER_CHAR = 3;

    /** Null if the field is missing or null. */
    @Nullable
    String text(String name) throws RejectionException {
        return textOf(object.path(name), name, "text");
    }

    /** Like {@link #text}, but returns null for an array or object instead of rejecting the message. */
    @Nullable
    String textIfScalar(String name) {
        return JsonTreeParser.scalar(object.path(name));
    }

    String required(String name) throws RejectionException {
        String text = Strings.unlessBlank(text(name));
        if (text == null) {
            throw new RejectionException(Reason.MISSING_FIELD, name + " is missing or blank");
        }
        return text;
    }

    List<String> texts(String name) throws RejectionException {
        JsonNode array = object.path(name);
        if (!array.isArray() && !isAbsent(array)) {
            throw wrongShape(name, "an array of text");
        }
        List<String> texts = new ArrayList<>();
        for (JsonNode element : array) {
            String text = textOf(element, name, "an array of text");
            if (text != null) {
                texts.add(text);
            }
        }
        return texts;
    }

    /** Rejects an id or name that is too long, or that UTF-8 cannot store. */
    void checkName(String name) throws RejectionException {
        checkName(name, Strings.MAX_NAME_BYTES);
    }

    void checkName(String name, int maxBytes) throws RejectionException {
        checkName(object.path(name), name, maxBytes);
    }

    void checkNames(String name) throws RejectionException {
        for (JsonNode element : object.path(name)) {
            checkName(element, name, Strings.MAX_NAME_BYTES);
        }
    }

    private static void checkName(JsonNode node, String name, int maxBytes) throws RejectionException {
        String text = node.isTextual() ? node.textValue() : JsonTreeParser.scalar(node);
        if (text == null) {
            return;
        }
        if (text.length() > maxBytes / MAX_BYTES_PER_CHAR && text.getBytes(UTF_8).length > maxBytes) {
            throw new RejectionException(
                    Reason.TOO_LARGE,
                    name + " " + Strings.quote(text) + " is longer than the limit of " + maxBytes + " bytes");
        }
        String stored = Strings.asStored(text);
        if (!stored.equals(text)) {
            throw new RejectionException(
                    Reason.NOT_UTF8,
                    name + " " + Strings.quote(stored) + " has half of a surrogate pair, which UTF-8 cannot store");
        }
    }

    void checkInteger(String name) throws RejectionException {
        if (!isAbsent(object.path(name))) {
            Long number = DecimalText.whole(textIfScalar(name));
            if (number == null || number != number.intValue()) {
                throw wrongShape(name, "a 32-bit whole number");
            }
        }
    }

    /** The fields of a nested object; none if it is missing or not an object. */
    LenientJsonFields within(String name) {
        return new LenientJsonFields(object.path(name));
    }

    private static @Nullable String textOf(JsonNode node, String name, String shape) throws RejectionException {
        if (node.isContainerNode()) {
            throw wrongShape(name, shape);
        }
        return JsonTreeParser.scalar(node);
    }

    private static boolean isAbsent(JsonNode node) {
        return node.isMissingNode() || node.isNull();
    }

    private static RejectionException wrongShape(String name, String shape) {
        return new RejectionException(Reason.WRONG_SHAPE, name + " must be " + shape);
    }
}
