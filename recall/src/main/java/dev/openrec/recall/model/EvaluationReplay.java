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

/**
 * Replays users' events through the recommender. Each action at or after the split time is scored against the list that
 * the user had just before it. Events within one second have no known order, so all of them are scored against the
 * lists from before that second.
 *
 * @param variants the rules to compare, which must differ only in their windows
 * @param popular each scene's items, most popular first
 */
public record EvaluationReplay(
        long split,
        List<UserRecommendationSettings> variants,
        SimilarAndHotItemLookup model,
        Map<String, List<String>> popular,
        Predicate<String> deleted) {
    /**
     * One scorecard for each variant of the rules, and one for the baseline that recommends the most popular items.
     *
     * @param users the number of users who had at least one scored action
     */
    public record Scorecards(List<RecommendationScorecard> variants, RecommendationScorecard popular, long users)
            implements Serializable {
        /** Reuses this object's scorecards for the result. */
        public Scorecards merge(Scorecards other) {
            for (int i = 0; i < variants.size(); i++) {
                variants.get(i).addAll(other.variants.get(i));
            }
            popular.addAll(other.popular);
            return new Scorecards(variants, popular, users + other.users);
        }
    }

    /**
     * Each user's events must {@linkplain RecallUserEvent#fits fit}, come oldest first, and include those before the
     * split.
     */
    public Scorecards replay(Iterator<Iterator<Event>> eventsByUser) {
        List<RecommendationScorecard> variantScores = variants.stream()
                .map(rules -> new RecommendationScorecard(rules.size()))
                .toList();
        RecommendationScorecard popularScore =
                new RecommendationScorecard(variants.get(0).size());
        long users = 0;
        while (eventsByUser.hasNext()) {
            long actionsBefore = popularScore.actions();
            new User(variantScores, popularScore).replay(eventsByUser.next());
            users += popularScore.actions() > actionsBefore ? 1 : 0;
        }
        return new Scorecards(variantScores, popularScore, users);
    }

    private final class User {
        private final UserRecommendationSettings rules = variants.get(0);
        private final Set<String> exclusionNames = new HashSet<>();
        private final Deque<RecallUserEvent> newestFirst = new ArrayDeque<>();
        private final Map<String, PopularList> popularLists = new HashMap<>();
        private final List<RecommendationScorecard> variantScores;
        private final RecommendationScorecard popularScore;

        User(List<RecommendationScorecard> variantScores, RecommendationScorecard popularScore) {
            this.variantScores = variantScores;
            this.popularScore = popularScore;
        }

        void replay(Iterator<Event> oldestFirst) {
            List<Event> second = new ArrayList<>();
            while (oldestFirst.hasNext()) {
                Event event = oldestFirst.next();
                if (!second.isEmpty() && second.get(0).time() != event.time()) {
                    replaySecond(second);
                    second.clear();
                }
                second.add(event);
            }
            replaySecond(second);
        }

        private void replaySecond(List<Event> events) {
            List<RecallUserEvent> actions = events.stream()
                    .map(RecallUserEvent::of)
                    .sorted(RecallUserEvent.NEWEST_FIRST.reversed())
                    .toList();
            actions.stream()
                    .filter(action -> action.time() >= split
                            && rules.weights().showsInterest(action)
                            && !deleted.test(action.item()))
                    .collect(Collectors.groupingBy(
                            RecallUserEvent::scene, Collectors.mapping(RecallUserEvent::item, Collectors.toList())))
                    .forEach((scene, taken) -> score(actions.get(0).time(), scene, taken));
            events.forEach(event -> exclusionNames.addAll(ItemExclusionFilter.causedBy(event, rules)));
            actions.forEach(newestFirst::addFirst);
            while (newestFirst.size() > RecentActions.MAX_ACTIONS) {
                newestFirst.removeLast();
            }
        }

        private void score(long now, String scene, List<String> taken) {
            ItemExclusionFilter exclusions = new ItemExclusionFilter(exclusionNames::contains, model);
            for (int i = 0; i < variants.size(); i++) {
                RecentActions recent = RecentActions.at(now, newestFirst.iterator(), variants.get(i));
                List<String> list = new ItemBasedRecommender(variants.get(i), model, exclusions, deleted)
                        .recommendInScene(recent, scene).stream()
                                .map(UserRecommendations.Entry::item)
                                .toList();
                variantScores.get(i).add(list, taken, model);
            }
            PopularList baseline = popularLists.computeIfAbsent(
                    scene,
                    absent -> new PopularList(
                            new ArrayList<>(),
                            popular.getOrDefault(scene, List.of()).iterator()));
            popularScore.add(baseline.without(exclusions, rules.size()), taken, model);
        }
    }

    /** One user's baseline list. Exclusions only grow during a replay, so a skipped item is never checked again. */
    private record PopularList(List<String> top, Iterator<String> rest) {
        List<String> without(ItemExclusionFilter exclusions, int size) {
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
