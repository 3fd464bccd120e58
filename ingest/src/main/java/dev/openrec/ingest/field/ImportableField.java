package dev.openrec.ingest.field;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.MessageSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A message field that a column can be mapped to.
 *
 * @param aliases other names for the field, accepted in the column mapping and in headers
 */
public record ImportableField(MessageSchema.Field field, Place place, boolean required, List<String> aliases) {
    /** Where in the message the value goes. */
    public enum Place {
        DATA,
        EXT_FIELDS,
        ITEM_CONTEXT,
        /** A member of {@code extFields} that the user names as {@code ext.NAME}. */
        EXT_MEMBER
    }

    public static List<ImportableField> of(EntityType type) {
        List<ImportableField> fields = new ArrayList<>();
        for (MessageSchema.Field field : MessageSchema.of(type)) {
            boolean required = type == EntityType.EVENT
                    ? Set.of("userId", "itemId", "time").contains(field.name())
                    : field.name().equals("id");
            fields.add(new ImportableField(field, Place.DATA, required, aliasesOf(type, field.name())));
        }
        if (type == EntityType.EVENT) {
            Stream.of("category", "subcategory", "price").forEach(name -> fields.add(nested(name, Place.ITEM_CONTEXT)));
        } else if (type == EntityType.ITEM) {
            fields.add(nested("price", Place.EXT_FIELDS));
        }
        return fields;
    }

    /** Returns the field that identifies a user, an item or an event. */
    public static ImportableField idOf(EntityType type) {
        return of(type).get(0);
    }

    /** Returns the field {@code ext.NAME}. A header may also call it just {@code NAME}. */
    public static ImportableField ofExtMember(String member) {
        return new ImportableField(
                new MessageSchema.Field(MessageSchema.EXT_PREFIX + member, MessageSchema.Shape.TEXT),
                Place.EXT_MEMBER,
                false,
                List.of(member));
    }

    /** Names are matched without regard to letter case, spaces, underscores, dots and hyphens. */
    public static String normalize(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[\\s_.-]", "");
    }

    public String name() {
        return field.name();
    }

    /** Returns the name that the manual and error messages use for this field. */
    public String shortName() {
        return place == Place.DATA && field.name().endsWith("Id") && !aliases.isEmpty() ? aliases.get(0) : field.name();
    }

    public boolean isId() {
        return field.name().equals("id") || field.name().endsWith("Id");
    }

    /** Whether the field is an event's value or a price. */
    public boolean isAmount() {
        return field.name().equals("value") || field.name().equals("price");
    }

    /** Whether the field's text is read as a number, by the conventions of its file. */
    public boolean isNumber() {
        return isAmount() || field().shape() == MessageSchema.Shape.INTEGER;
    }

    public boolean isNamed(String name) {
        return normalizedNames().contains(normalize(name));
    }

    /** Returns the field's own name first, and then its aliases. */
    public List<String> normalizedNames() {
        return Stream.concat(Stream.of(field.name()), aliases.stream())
                .map(ImportableField::normalize)
                .toList();
    }

    private static List<String> aliasesOf(EntityType type, String field) {
        return switch (field) {
            case "eventId" -> List.of("id");
            case "userId", "itemId", "sessionId", "traceId" -> List.of(field.replace("Id", ""));
            case "id" -> List.of(type + "Id", type.toString());
            case "pubTime", "registerTime" -> List.of("time");
            default -> List.of();
        };
    }

    private static ImportableField nested(String name, Place place) {
        return new ImportableField(new MessageSchema.Field(name, MessageSchema.Shape.TEXT), place, false, List.of());
    }
}
