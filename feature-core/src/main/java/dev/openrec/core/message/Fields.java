package dev.openrec.core.message;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.core.message.Rejection.Reason;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads an object's fields as leniently as OpenRec's services do: 7 fits a string, and "7" an integer. */
record Fields(JsonNode object) {
    /** Null if the field is missing or null. */
    @Nullable
    String text(String name) throws Rejection {
        return textOf(object.path(name), name, "text");
    }

    /** Null also if the field has the wrong shape. */
    @Nullable
    String textIfScalar(String name) {
        return JsonText.scalar(object.path(name));
    }

    String required(String name) throws Rejection {
        String text = Text.unlessBlank(text(name));
        if (text == null) {
            throw new Rejection(Reason.MISSING_FIELD, name + " is missing or blank");
        }
        return text;
    }

    List<String> texts(String name) throws Rejection {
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

    /** Holds an id or a name to the {@link NameLimits}. */
    void checkName(String name, int maxBytes) throws Rejection {
        checkName(object.path(name), name, maxBytes);
    }

    void checkNames(String name, int maxBytes) throws Rejection {
        for (JsonNode element : object.path(name)) {
            checkName(element, name, maxBytes);
        }
    }

    private static void checkName(JsonNode node, String name, int maxBytes) throws Rejection {
        String text = node.isTextual() ? node.textValue() : JsonText.scalar(node);
        if (text != null) {
            NameLimits.check(name, text, maxBytes);
        }
    }

    void checkInteger(String name) throws Rejection {
        if (!isAbsent(object.path(name))) {
            Long number = Decimals.whole(textIfScalar(name));
            if (number == null || number != number.intValue()) {
                throw wrongShape(name, "a 32-bit whole number");
            }
        }
    }

    /** The fields of a nested object; none if it is missing or not an object. */
    Fields within(String name) {
        return new Fields(object.path(name));
    }

    private static @Nullable String textOf(JsonNode node, String name, String shape) throws Rejection {
        if (node.isContainerNode()) {
            throw wrongShape(name, shape);
        }
        return JsonText.scalar(node);
    }

    private static boolean isAbsent(JsonNode node) {
        return node.isMissingNode() || node.isNull();
    }

    private static Rejection wrongShape(String name, String shape) {
        return new Rejection(Reason.WRONG_SHAPE, name + " must be " + shape);
    }
}
