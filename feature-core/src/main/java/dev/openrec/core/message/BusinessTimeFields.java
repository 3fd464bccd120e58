package dev.openrec.core.message;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds a message's business time: the time in the event, item or user itself, as opposed to the envelope's. */
public final class BusinessTimeFields {
    private BusinessTimeFields() {}

    /** Returns the candidate fields in order of preference. The first one that is not blank is used. */
    public static List<String> fieldsOf(EntityType type) {
        return switch (type) {
            case EVENT -> List.of("time");
            case ITEM -> List.of("modifyTime", "pubTime");
            case USER -> List.of("loginTime", "registerTime");
        };
    }

    static @Nullable String textIn(JsonNode data, EntityType type) {
        for (String field : fieldsOf(type)) {
            String text = new LenientJsonFields(data).textIfScalar(field);
            if (!Strings.isBlank(text)) {
                return text;
            }
        }
        return null;
    }
}
