package dev.openrec.core.message;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.core.message.RejectionException.Reason;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads an object's fields as leniently as OpenRec's services do: 7 fits a string, and "7" an integer. */
record LenientJsonFields(JsonNode object) {
    /** Null if the field is missing or null. */
    @Nullable
    String text(String name) throws RejectionException {
        return textOf(object.path(name), name, "text");
    }

    /** Null also if the field has the wrong shape. */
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

    /** Holds an id or a name to the {@link IdentifierLimits}. */
    void checkName(String name, int maxBytes) throws RejectionException {
        checkName(object.path(name), name, maxBytes);
    }

    void checkNames(String name, int maxBytes) throws RejectionException {
        for (JsonNode element : object.path(name)) {
            checkName(element, name, maxBytes);
        }
    }

    private static void checkName(JsonNode node, String name, int maxBytes) throws RejectionException {
        String text = node.isTextual() ? node.textValue() : JsonTreeParser.scalar(node);
        if (text != null) {
            IdentifierLimits.check(name, text, maxBytes);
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
