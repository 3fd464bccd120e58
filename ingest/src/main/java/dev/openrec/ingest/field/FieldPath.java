package dev.openrec.ingest.field;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.openrec.core.message.JsonTreeParser;
import dev.openrec.core.message.RejectionException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The way to a value in a nested record, such as {@code properties.products[0].id} or {@code headers['trace-id']}. A name may be in backticks. */
public record FieldPath(List<String> steps) {
    private static final Pattern STEP =
            Pattern.compile("\\G(?:\\[(\\d{1,9})]|\\['([^']*)']|(?:^|\\.)(?:`([^`]*)`|([^.\\[`]+)))");

    /** Text that is not a well-formed path is taken as one name. */
    public static FieldPath parse(String text) {
        List<String> steps = new ArrayList<>();
        int end = 0;
        for (Matcher step = STEP.matcher(text); step.find(); end = step.end()) {
            steps.add(IntStream.rangeClosed(1, step.groupCount())
                    .mapToObj(step::group)
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElseThrow());
        }
        return new FieldPath(end == text.length() && end > 0 ? List.copyOf(steps) : List.of(text));
    }

    /** Returns a string, number or boolean as text, an object or array as JSON, and null for a value that is null or missing. */
    public static @Nullable String textOf(JsonNode value) {
        // Unlike scalar(), this keeps half of a surrogate pair, so that an id with one is rejected and merges with no
        // other.
        return value.isTextual()
                ? value.textValue()
                : value.isContainerNode() ? value.toString() : JsonTreeParser.scalar(value);
    }

    /** Returns the object or array that a string holds as JSON, as a database's JSON column does; otherwise the value itself. */
    public static JsonNode unquoted(JsonNode value) {
        try {
            return value.isTextual()
                            && StringUtils.startsWithAny(value.textValue().stripLeading(), "{", "[")
                    ? JsonTreeParser.parseValue(value.textValue())
                    : value;
        } catch (RejectionException notJson) {
            return value;
        }
    }

    /** Returns the value, or a missing node. */
    public JsonNode in(JsonNode record) {
        return from(0, record);
    }

    /** Follows the path from the step with this index on. */
    public JsonNode from(int step, JsonNode value) {
        if (step == steps.size()) {
            return value;
        }
        JsonNode container = unquoted(value);
        String name = steps.get(step);
        if (container.isArray()) {
            return from(step + 1, element(container, name));
        }
        // In a record that was flattened, one name holds several steps.
        for (int next = step + 1; container.isObject(); name = name + "." + steps.get(next++)) {
            JsonNode member = member(container, name);
            if (member != null) {
                return from(next, member);
            }
            if (next == steps.size()) {
                break;
            }
        }
        return MissingNode.getInstance();
    }

    /** Whether this path begins with all the steps of the other. */
    public boolean startsWith(FieldPath other) {
        return other.steps.size() <= steps.size()
                && IntStream.range(0, other.steps.size())
                        .allMatch(i -> steps.get(i).equalsIgnoreCase(other.steps.get(i)));
    }

    @Override
    public String toString() {
        return String.join(".", steps);
    }

    /** A name in another letter case matches if there is no exact one. */
    private static @Nullable JsonNode member(JsonNode object, String name) {
        JsonNode exact = object.get(name);
        if (exact != null) {
            return exact;
        }
        for (Map.Entry<String, JsonNode> member : object.properties()) {
            if (member.getKey().equalsIgnoreCase(name)) {
                return member.getValue();
            }
        }
        return null;
    }

    /** A name looks up a map that is written as an array of {@code key} and {@code value} pairs, as BigQuery writes one. */
    private static JsonNode element(JsonNode array, String step) {
        for (JsonNode element : array) {
            if (step.equals(element.path("key").textValue())) {
                return element.path("value");
            }
        }
        return StringUtils.isNumeric(step) && step.length() < 10
                ? array.path(Integer.parseInt(step))
                : MissingNode.getInstance();
    }
}
