package dev.openrec.core.recall;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.message.Message;
import dev.openrec.core.message.Text;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a dislike can name an item by, beside its id. */
public record Labels(@Nullable String category, List<String> tags) implements Serializable {
    public static final Labels NONE = new Labels(null, List.of());

    public static Labels ofItem(Message item) {
        String category = Text.unlessBlank(item.field("category"));
        return new Labels(
                UserAction.fits(category) ? category : null,
                Stream.of(requireNonNullElse(item.field("tags"), "").split(","))
                        .map(String::trim)
                        .filter(tag -> !tag.isEmpty())
                        .distinct()
                        .toList());
    }

    public Labels orCategory(@Nullable String other) {
        return category != null ? this : new Labels(other, tags);
    }
}
