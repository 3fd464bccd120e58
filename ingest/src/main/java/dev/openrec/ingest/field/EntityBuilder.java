package dev.openrec.ingest.field;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.message.DecimalText;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.EpochTime;
import dev.openrec.core.message.EventParser;
import dev.openrec.core.message.JsonTreeParser;
import dev.openrec.core.message.MessageSchema;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.RejectionException.Reason;
import dev.openrec.core.message.Strings;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;

/** Builds one user, item or event from the text of its fields. Rows and mapped records are built by the same rules. */
public final class EntityBuilder {
    public static final String DEFAULT_SCENE = "default";

    private static final Set<String> CATEGORIES = Set.of("category", "subcategory");
    private static final Pattern TAG_SEPARATOR = Pattern.compile("[,;|]");

    private final EntityType type;
    private final IdCellParser ids;
    private final TimeCellParser times;
    private final Instant now;
    private final Consumer<String> warnings;
    private final ObjectNode data = JsonNodeFactory.instance.objectNode();
    private final Map<String, Instant> businessTimes = new HashMap<>(4);

    public EntityBuilder(
            EntityType type, IdCellParser ids, TimeCellParser times, Instant now, Consumer<String> warnings) {
        this.type = type;
        this.ids = ids;
        this.times = times;
        this.now = now;
        this.warnings = warnings;
    }

    /** Fills a field from text that is not blank. A number must be a plain decimal by now. */
    public void set(ImportableField target, String text) throws RejectionException {
        String name = target.name();
        ObjectNode into = parentOf(target);
        switch (target.field().shape()) {
            case TEXT -> setText(into, target, text);
            case TIME -> setTime(target, text);
            case INTEGER -> {
                Long number = DecimalText.whole(text);
                if (number == null) {
                    rejectOrWarn(text, name, "a whole number");
                } else {
                    into.set(name, JsonTreeParser.number(number.toString()));
                }
            }
            case BOOLEAN -> {
                Boolean truth = BooleanText.parse(text);
                if (truth == null) {
                    rejectOrWarn(text, name, "true or false");
                } else {
                    into.put(name, truth);
                }
            }
            case TEXT_ARRAY -> into.set(name, tags(text));
            case ANY -> child(into, name).setAll(JsonTreeParser.parse(text));
        }
    }

    /** Fills a field from an object or an array. Only tags, {@code extFields}, its members and a dislike's value can hold one. */
    public void setNested(ImportableField target, JsonNode value) throws RejectionException {
        if (target.place() == ImportableField.Place.EXT_MEMBER) {
            parentOf(target).set(target.name().substring(MessageSchema.EXT_PREFIX.length()), value);
        } else if (target.name().equals("tags") && type == EntityType.ITEM && value.isArray()) {
            data.put("tags", joinedTags(value));
        } else if (value.isArray()
                ? target.name().equals("tags")
                : target.name().equals("value") || target.field().shape() == MessageSchema.Shape.ANY) {
            set(target, value.toString());
        } else {
            throw notScalar(value);
        }
    }

    /** OpenRec's services expect an item's tags as one text. */
    public static String joinedTags(JsonNode array) {
        return StreamSupport.stream(array.spliterator(), false)
                .map(FieldPath::textOf)
                .filter(Objects::nonNull)
                .collect(Collectors.joining(","));
    }

    public static RejectionException notScalar(JsonNode value) {
        return new RejectionException(
                Reason.WRONG_SHAPE, Strings.shorten(value.toString()) + " is an object or array, not a single value");
    }

    /** Returns the entity so far, which the caller may change. */
    public ObjectNode data() {
        return data;
    }

    /** Returns the entity's own time as an {@code occurredAt}. That is 0 if it has none, or one before March 1973, whose milliseconds would be read as seconds. */
    public long ownTimeMillis() {
        for (String field : MessageSchema.businessTimeFields(type)) {
            Instant time = businessTimes.get(field);
            if (time != null) {
                return time.toEpochMilli() < EpochTime.SECONDS_LIMIT ? 0 : time.toEpochMilli();
            }
        }
        return 0;
    }

    private ObjectNode parentOf(ImportableField target) {
        return switch (target.place()) {
            case DATA -> data;
            case EXT_FIELDS, EXT_MEMBER -> child(data, MessageSchema.EXT_FIELDS);
            case ITEM_CONTEXT -> child(child(data, MessageSchema.EXT_FIELDS), EventParser.ITEM_CONTEXT);
        };
    }

    private void setText(ObjectNode into, ImportableField target, String text) throws RejectionException {
        String name = target.name();
        if (target.place() == ImportableField.Place.EXT_MEMBER) {
            if (!ids.nullWords().contains(text)) {
                into.put(name.substring(MessageSchema.EXT_PREFIX.length()), text);
            }
        } else if (target.isId()) {
            setId(target, text);
        } else if (!CATEGORIES.contains(name) || !ids.nullWords().contains(text)) {
            BigDecimal price = name.equals("price") ? DecimalText.amount(text) : null;
            into.set(name, price != null ? JsonTreeParser.number(price.toString()) : into.textNode(text));
        }
    }

    private void setId(ImportableField target, String text) throws RejectionException {
        String id = ids.read(text);
        if (id != null) {
            data.put(target.name(), id);
        } else if (target.required()) {
            throw new RejectionException(
                    Reason.MISSING_FIELD,
                    Strings.quote(text) + " is read as a missing id; if it is a real id, leave it out of "
                            + OptionNameInMessage.NULL_IDS + " or a mapping's null-ids");
        }
    }

    private void setTime(ImportableField target, String text) throws RejectionException {
        // In a profile's optional time fields, 0 usually means "never".
        if (!target.required() && text.equals("0")) {
            return;
        }
        String name = target.name();
        if (MessageSchema.businessTimeFields(type).contains(name)) {
            Instant time = type == EntityType.ITEM ? times.readOfItem(text, now) : times.read(text, now);
            businessTimes.put(name, time);
            data.put(name, Long.toString(time.getEpochSecond()));
        } else {
            data.put(name, times.readExpiry(text));
        }
    }

    /** Rejects a profile, but only warns for an event. As with JSON messages, a field that no feature uses never causes an event to be rejected. */
    private void rejectOrWarn(String text, String name, String shape) throws RejectionException {
        if (type != EntityType.EVENT) {
            throw new RejectionException(Reason.WRONG_SHAPE, Strings.quote(text) + " is not " + shape);
        }
        warnings.accept(name + " is not " + shape + ", and is left out");
    }

    private static JsonNode tags(String text) throws RejectionException {
        if (text.startsWith("[")) {
            return JsonTreeParser.parseValue(text);
        }
        ArrayNode tags = JsonNodeFactory.instance.arrayNode();
        TAG_SEPARATOR
                .splitAsStream(text)
                .map(String::strip)
                .filter(tag -> !tag.isEmpty())
                .forEach(tags::add);
        return tags;
    }

    private static ObjectNode child(ObjectNode parent, String name) {
        return parent.get(name) instanceof ObjectNode child ? child : parent.putObject(name);
    }
}
