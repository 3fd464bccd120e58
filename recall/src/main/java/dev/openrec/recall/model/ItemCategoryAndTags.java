package dev.openrec.recall.model;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.message.Message;
import dev.openrec.core.message.Strings;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An item's category and tags. A dislike can exclude an item by either of them, as well as by its id. */
public record ItemCategoryAndTags(@Nullable String category, List<String> tags) implements Serializable {
    public static final ItemCategoryAndTags NONE = new ItemCategoryAndTags(null, List.of());

    public static ItemCategoryAndTags ofItem(Message item) {
        String category = Strings.unlessBlank(item.field("category"));
        return new ItemCategoryAndTags(
                RecallUserEvent.fits(category) ? category : null,
                Stream.of(requireNonNullElse(item.field("tags"), "").split(","))
                        .map(String::trim)
                        .filter(tag -> !tag.isEmpty())
                        .distinct()
                        .toList());
    }

    public ItemCategoryAndTags orCategory(@Nullable String other) {
        return category != null ? this : new ItemCategoryAndTags(other, tags);
    }
}
