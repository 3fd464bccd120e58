package dev.openrec.recall.model;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.message.DislikeParser;
import dev.openrec.core.message.Event;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Decides which items must not be recommended to one user, in any scene. Each exclusion has a name, such as {@code
 * tag:gore}, and lasts while the event that caused it is live. The caller only says which names the user has.
 */
public final class ItemExclusionFilter {
    private static final String CONSUMED_PREFIX = "done:";

    /** Every dislike also causes this name, so one look-up shows that a user has no dislikes. */
    private static final String ANY_DISLIKE = "dislikes";

    private final Predicate<String> hasExclusion;
    private final SimilarAndHotItemLookup model;
    private final boolean anyDislike;

    public ItemExclusionFilter(Predicate<String> hasExclusion, SimilarAndHotItemLookup model) {
        this.hasExclusion = hasExclusion;
        this.model = model;
        this.anyDislike = hasExclusion.test(ANY_DISLIKE);
    }

    /**
     * The names of the exclusions that an event causes. The event must {@linkplain RecallUserEvent#fits fit}. A dislike
     * excludes its own item, and every id, category and tag that its value names.
     */
    public static Set<String> causedBy(Event event, UserRecommendationSettings rules) {
        String item = requireNonNull(event.itemId());
        if (!DislikeParser.isDislike(event.action())) {
            return rules.excludingActions().contains(String.valueOf(event.action()))
                    ? Set.of(CONSUMED_PREFIX + item)
                    : Set.of();
        }
        Set<String> names = new HashSet<>(event.disliked());
        names.add(DislikeParser.ofId(item));
        names.add(ANY_DISLIKE);
        return names;
    }

    boolean excludes(String item) {
        return hasExclusion.test(CONSUMED_PREFIX + item) || dislikes(item);
    }

    boolean dislikes(String item) {
        if (!anyDislike) {
            return false;
        }
        ItemCategoryAndTags attributes = model.categoryAndTags(item);
        return hasExclusion.test(DislikeParser.ofId(item))
                || (attributes.category() != null && hasExclusion.test(DislikeParser.ofCategory(attributes.category())))
                || attributes.tags().stream().map(DislikeParser::ofTag).anyMatch(hasExclusion);
    }
}
