package dev.openrec.recall.model;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.message.DislikeParser;
import dev.openrec.core.message.Event;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What one user is not to be recommended, in any scene and for as long as the event behind it is live. A ban is a name,
 * such as {@code tag:gore}; an engine only has to say which names the user's events have raised.
 */
public final class UserExclusions {
    private static final String CONSUMED_PREFIX = "done:";

    /** Spares most users the look-ups for dislikes. */
    private static final String ANY_DISLIKE = "dislikes";

    private final Predicate<String> hasExclusion;
    private final RecallModel model;
    private final boolean anyDislike;

    public UserExclusions(Predicate<String> raised, RecallModel model) {
        this.hasExclusion = raised;
        this.model = model;
        this.anyDislike = raised.test(ANY_DISLIKE);
    }

    /** Of an event that {@linkplain UserAction#fits fits}. A dislike bans its own item as well as all that its value names. */
    public static Set<String> causedBy(Event event, RecommendationRules rules) {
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
        ItemCategoryAndTags labels = model.categoryAndTags(item);
        return hasExclusion.test(DislikeParser.ofId(item))
                || (labels.category() != null && hasExclusion.test(DislikeParser.ofCategory(labels.category())))
                || labels.tags().stream().map(DislikeParser::ofTag).anyMatch(hasExclusion);
    }
}
