package dev.openrec.recall.model;

import dev.openrec.core.message.Event;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Replays users' events through the recommender. Each action at or after the split time is scored against the list that
 * the user had just before it. Events within one second have no known order, so all of them are scored against the
 * lists from before that second.
 */
public final class EvaluationReplay {
    private final long split;
    private final List<RecommendationRules> variants;
    private final RecallModel model;
    private final Map<String, List<String>> popular;
    private final Predicate<String> deleted;
    private final Scorecards scorecards;

    /** One scorecard for each variant of the rules, and one for the baseline that recommends the most popular items. */
    public static final class Scorecards implements Serializable {
        private static final long serialVersionUID = 1;

        private final RecommendationScorecard[] variants;
        private final RecommendationScorecard popular;
        private long users;

        private Scorecards(int variants, int listSize) {
            this.variants = Stream.generate(() -> new RecommendationScorecard(listSize))
                    .limit(variants)
                    .toArray(RecommendationScorecard[]::new);
            this.popular = new RecommendationScorecard(listSize);
        }

        public Scorecards addAll(Scorecards other) {
            for (int i = 0; i < variants.length; i++) {
                variants[i].addAll(other.variants[i]);
            }
            popular.addAll(other.popular);
            users += other.users;
            return this;
        }

        public RecommendationScorecard variant(int number) {
            return variants[number];
        }

        public RecommendationScorecard popular() {
            return popular;
        }

        /** The number of users who had at least one scored action. */
        public long users() {
            return users;
        }
    }

    /** The variants must differ only in their windows. {@code popular} lists each scene's items, most popular first. */
    public EvaluationReplay(
            long split,
            List<RecommendationRules> variants,
            RecallModel model,
            Map<String, List<String>> popular,
            Predicate<String> deleted) {
        this.split = split;
        this.variants = variants;
        this.model = model;
        this.popular = popular;
        this.deleted = deleted;
        this.scorecards = new Scorecards(variants.size(), variants.get(0).size());
    }

    public Scorecards scorecards() {
        return scorecards;
    }

    /** Replays one user's events that {@linkplain UserAction#fits fit}, including those before the split. */
    public void replay(Iterator<Event> oldestFirst) {
        long before = scorecards.popular.actions();
        User user = new User();
        List<Event> second = new ArrayList<>();
        while (oldestFirst.hasNext()) {
            Event event = oldestFirst.next();
            if (!second.isEmpty() && second.get(0).time() != event.time()) {
                user.replaySecond(second);
                second.clear();
            }
            second.add(event);
        }
        user.replaySecond(second);
        scorecards.users += scorecards.popular.actions() > before ? 1 : 0;
    }

    private final class User {
        private final RecommendationRules rules = variants.get(0);
        private final Set<String> exclusionNames = new HashSet<>();
        private final Deque<UserAction> newestFirst = new ArrayDeque<>();
        private final Map<String, PopularList> popularLists = new HashMap<>();

        void replaySecond(List<Event> events) {
            List<UserAction> actions = events.stream()
                    .map(UserAction::of)
                    .sorted(UserAction.NEWEST_FIRST.reversed())
                    .toList();
            actions.stream()
                    .filter(action -> action.time() >= split
                            && rules.weights().showsInterest(action)
                            && !deleted.test(action.item()))
                    .collect(Collectors.groupingBy(
                            UserAction::scene, Collectors.mapping(UserAction::item, Collectors.toList())))
                    .forEach((scene, taken) -> score(actions.get(0).time(), scene, taken));
            events.forEach(event -> exclusionNames.addAll(UserExclusions.causedBy(event, rules)));
            actions.forEach(newestFirst::addFirst);
            while (newestFirst.size() > RecentActions.MAX_ACTIONS) {
                newestFirst.removeLast();
            }
        }

        private void score(long now, String scene, List<String> taken) {
            UserExclusions exclusions = new UserExclusions(exclusionNames::contains, model);
            for (int i = 0; i < variants.size(); i++) {
                RecentActions recent = RecentActions.at(now, newestFirst.iterator(), variants.get(i));
                List<String> list = new ItemBasedRecommender(variants.get(i), model, exclusions, deleted)
                        .recommendInScene(recent, scene).stream()
                                .map(UserRecommendations.Entry::item)
                                .toList();
                scorecards.variants[i].add(list, taken, model);
            }
            PopularList baseline = popularLists.computeIfAbsent(
                    scene,
                    absent -> new PopularList(
                            new ArrayList<>(),
                            popular.getOrDefault(scene, List.of()).iterator()));
            scorecards.popular.add(baseline.without(exclusions, rules.size()), taken, model);
        }
    }

    /** One user's baseline list. Exclusions only grow during a replay, so a skipped item is never checked again. */
    private record PopularList(List<String> top, Iterator<String> rest) {
        List<String> without(UserExclusions exclusions, int size) {
            top.removeIf(exclusions::excludes);
            while (top.size() < size && rest.hasNext()) {
                String item = rest.next();
                if (!exclusions.excludes(item)) {
                    top.add(item);
                }
            }
            return top;
        }
    }
}
