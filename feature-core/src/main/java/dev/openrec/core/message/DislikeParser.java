package dev.openrec.core.message;

import static java.util.Objects.requireNonNullElse;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Parses the {@code value} of a dislike event: a JSON string that names an item, a category or tags that the user does
 * not want to see. Each of them becomes a member of the user's dislike set.
 */
public final class DislikeParser {
    public static final String ACTION = "dislike";

    /** The approximate size of a stored member, not counting the set's key, which is repeated with every member. */
    private static final int BYTES_PER_MEMBER = 200;

    private static final long MAX_BYTES = 4 << 20;

    private DislikeParser() {}

    static void checkSize(Event event) throws RejectionException {
        long key = (long) requireNonNullElse(event.userId(), "").length()
                + requireNonNullElse(event.scene(), "").length();
        if (event.disliked().size() * (key + BYTES_PER_MEMBER) > MAX_BYTES) {
            throw new RejectionException(
                    RejectionException.Reason.TOO_LARGE,
                    "the dislike's " + event.disliked().size() + " members would take over 4 MiB");
        }
    }

    public static boolean isDislike(@Nullable String action) {
        return ACTION.equalsIgnoreCase(action);
    }

    public static String ofId(String item) {
        return "id:" + item.trim();
    }

    public static String ofCategory(String category) {
        return "category:" + category.trim();
    }

    public static String ofTag(String tag) {
        return "tag:" + tag.trim();
    }

    /**
     * Returns the set members that a dislike's value names, or none if the value cannot be parsed.
     *
     * @throws RejectionException if a member is not a valid identifier
     */
    static List<String> membersOf(@Nullable String value) throws RejectionException {
        if (value == null) {
            return List.of();
        }
        LenientJsonFields fields;
        Set<String> members = new LinkedHashSet<>();
        try {
            fields = new LenientJsonFields(JsonTreeParser.parse(value));
            add(members, DislikeParser::ofId, fields.text("id"));
            add(members, DislikeParser::ofCategory, fields.text("category"));
            for (String tag : fields.texts("tags")) {
                add(members, DislikeParser::ofTag, tag);
            }
        } catch (RejectionException unreadable) {
            return List.of();
        }
        fields.checkName("id");
        fields.checkName("category");
        fields.checkNames("tags");
        return List.copyOf(members);
    }

    private static void add(Set<String> members, UnaryOperator<String> member, @Nullable String part) {
        String name = Strings.unlessBlank(part);
        if (name != null) {
            members.add(member.apply(name));
        }
    }
}
