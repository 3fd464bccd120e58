package dev.openrec.core.recall;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.message.Dislikes;
import dev.openrec.core.message.Event;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What one user is not to be recommended, in any scene and for as long as the event behind it is live. A ban is a name,
 * such as {@code tag:gore}; an engine only has to say which names the user's events have raised.
 */
public final class Bans {
    private static final String DONE_WITH = "done:";

    /** Spares most users the look-ups for dislikes. */
    private static final String ANY_DISLIKE = "dislikes";

    private final Predicate<String> raised;
    private final Model model;
    private final boolean anyDislike;

    public Bans(Predicate<String> raised, Model model) {
        this.raised = raised;
        this.model = model;
        this.anyDislike = raised.test(ANY_DISLIKE);
    }

    /** Of an event that {@linkplain UserAction#fits fits}. A dislike bans its own item as well as all that its value names. */
    public static Set<String> raisedBy(Event event, ListRules rules) {
        String item = requireNonNull(event.itemId());
        if (!Dislikes.isDislike(event.action())) {
            return rules.excluding().contains(String.valueOf(event.action())) ? Set.of(DONE_WITH + item) : Set.of();
        }
        Set<String> names = new HashSet<>(event.disliked());
        names.add(Dislikes.ofId(item));
        names.add(ANY_DISLIKE);
        return names;
    }

    boolean rulesOut(String item) {
        return raised.test(DONE_WITH + item) || dislikes(item);
    }

    boolean dislikes(String item) {
        if (!anyDislike) {
            return false;
        }
        Labels labels = model.labels(item);
        return raised.test(Dislikes.ofId(item))
                || (labels.category() != null && raised.test(Dislikes.ofCategory(labels.category())))
                || labels.tags().stream().map(Dislikes::ofTag).anyMatch(raised);
    }
}
