package dev.openrec.core.message;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Which field holds an entity's own time. */
public final class BusinessTimeFields {
    private BusinessTimeFields() {}

    /** The fields in order of preference: the first that is not blank counts. */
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
