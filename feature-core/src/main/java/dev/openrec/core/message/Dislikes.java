package dev.openrec.core.message;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A dislike's {@code value} is JSON inside a string, and names what the user does not want to see. */
public final class Dislikes {
    public static final String ACTION = "dislike";

    private Dislikes() {}

    public static boolean isDislike(@Nullable String action) {
        return ACTION.equalsIgnoreCase(action);
    }

    /** The set members that a value stands for; none if it cannot be read. */
    static List<String> membersOf(@Nullable String value) {
        if (value == null) {
            return List.of();
        }
        try {
            Fields fields = new Fields(JsonText.parse(value));
            Set<String> members = new LinkedHashSet<>();
            add(members, "id:", fields.text("id"));
            add(members, "category:", fields.text("category"));
            for (String tag : fields.texts("tags")) {
                add(members, "tag:", tag);
            }
            return List.copyOf(members);
        } catch (Rejection unreadable) {
            return List.of();
        }
    }

    private static void add(Set<String> members, String prefix, @Nullable String part) {
        String name = Text.unlessBlank(part);
        if (name != null) {
            members.add(prefix + name.trim());
        }
    }
}
