package dev.openrec.core.message;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Lists the fields of users, items and events that OpenRec's services know. */
public final class MessageSchema {
    /** The object that holds a shop's own fields. */
    public static final String EXT_FIELDS = "extFields";

    /** Options and feature definitions call the member {@code NAME} of that object {@code ext.NAME}. */
    public static final String EXT_PREFIX = "ext.";

    /** The type of a field's value. A {@code TIME} is a string of epoch seconds. */
    public enum Shape {
        TEXT,
        TIME,
        INTEGER,
        BOOLEAN,
        TEXT_ARRAY,
        ANY
    }

    public record Field(String name, Shape shape) {}

    private static final List<Field> USER = concat(
            fields(Shape.TEXT, "id", "deviceId", "name", "gender", "country", "city", "phone"),
            fields(Shape.TIME, "registerTime", "loginTime"),
            fields(Shape.INTEGER, "age"),
            fields(Shape.TEXT_ARRAY, "tags"));

    private static final List<Field> ITEM = concat(
            fields(Shape.TEXT, "id", "title", "category", "subcategory", "tags", "scene"),
            fields(Shape.TIME, "pubTime", "modifyTime", "expireTime"),
            fields(Shape.INTEGER, "weight", "status"));

    private static final List<Field> EVENT = concat(
            fields(Shape.TEXT, "eventId", "userId", "itemId", "sessionId", "traceId", "scene", "type", "value"),
            fields(Shape.TIME, "time"),
            fields(Shape.TEXT, "deviceId", "requestId", "role", "content"),
            fields(Shape.INTEGER, "position"),
            fields(Shape.BOOLEAN, "isLogin"));

    private MessageSchema() {}

    public static List<Field> of(EntityType type) {
        return switch (type) {
            case USER -> USER;
            case ITEM -> ITEM;
            case EVENT -> EVENT;
        };
    }

    /**
     * Returns the fields that may hold the business time: the time of the event, item or user itself, as opposed to the
     * envelope's. The first field that is not blank is used.
     */
    public static List<String> businessTimeFields(EntityType type) {
        return switch (type) {
            case EVENT -> List.of("time");
            case ITEM -> List.of("modifyTime", "pubTime");
            case USER -> List.of("loginTime", "registerTime");
        };
    }

    /** Returns the member that {@code ext.NAME} or {@code extFields.NAME} refers to, or empty for any other name. */
    public static Optional<String> extMemberIn(String name) {
        return Stream.of(EXT_PREFIX, EXT_FIELDS + ".")
                .filter(prefix ->
                        name.length() > prefix.length() && name.regionMatches(true, 0, prefix, 0, prefix.length()))
                .map(prefix -> name.substring(prefix.length()))
                .findFirst();
    }

    private static List<Field> fields(Shape shape, String... names) {
        return Stream.of(names).map(name -> new Field(name, shape)).toList();
    }

    @SafeVarargs
    private static List<Field> concat(List<Field>... groups) {
        List<Field> all = new ArrayList<>();
        for (List<Field> group : groups) {
            all.addAll(group);
        }
        all.add(new Field(EXT_FIELDS, Shape.ANY));
        return List.copyOf(all);
    }
}
