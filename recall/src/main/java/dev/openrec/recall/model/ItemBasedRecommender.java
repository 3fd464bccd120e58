package dev.openrec.recall.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Computes one user's lists from the items that are similar to the user's recent items. It calls {@code deleted} for
 * every item whose deletion would change the lists.
 */
public record ItemBasedRecommender(
        UserRecommendationSettings rules,
        SimilarAndHotItemLookup model,
        ItemExclusionFilter exclusions,
        Predicate<String> deleted) {
    private static final int MAX_SEEDS = 20;
    private static final int MAX_SCENES = 16;
    private static final int MAX_ACTIONS_SHOWN = 100;
    private static final int TOP_CATEGORIES = 5;

    /** How many times an action's weight halves as it ages through the window. The oldest actions weigh nearly 0. */
    private static final double HALVINGS_IN_A_WINDOW = 10;

    private static final class Candidate {
        static final Comparator<Candidate> BEST_FIRST = Comparator.<Candidate>comparingDouble(
                        candidate -> -candidate.score)
                .thenComparing(candidate -> candidate.item);

        final String item;
        double score;
        double greatestPart;
        String via = "";

        Candidate(String item) {
            this.item = item;
        }

        void add(String seed, double part) {
            score += part;
            if (part > greatestPart) {
                greatestPart = part;
                via = seed;
            }
        }
    }

    /** Computes a list for each scene of the recent actions. {@code recent} must not be empty. */
    public UserRecommendations recommend(String userId, RecentActions recent, @Nullable String build) {
        List<RecallUserEvent> actions = recent.newestFirst();
        List<String> shown = new ArrayList<>();
        for (int i = Math.min(actions.size(), MAX_ACTIONS_SHOWN) - 1; i >= 0; i--) {
            shown.add(actions.get(i).item() + ":" + actions.get(i).type());
        }
        Map<String, Integer> counts = new HashMap<>();
        Set<String> scenes = new LinkedHashSet<>();
        for (RecallUserEvent action : actions) {
            counts.merge(action.type(), 1, Integer::sum);
            if (scenes.size() < MAX_SCENES) {
                scenes.add(action.scene());
            }
        }
        return new UserRecommendations(
                UserRecommendations.FORMAT,
                userId,
                build,
                recent.latestTime(),
                rules.expiresAt(recent.latestTime()),
                rules.window().toSeconds(),
                recent.truncated(),
                shown,
                new TreeMap<>(counts),
                topCategories(actions),
                List.copyOf(scenes),
                scenes.stream()
                        .flatMap(scene -> recommendInScene(recent, scene).stream())
                        .toList());
    }

    /** Ranks the items that are similar to the user's recent items in the scene, and fills up with hot items. */
    public List<UserRecommendations.Entry> recommendInScene(RecentActions recent, String scene) {
        Map<String, Candidate> candidates = new HashMap<>(512);
        seeds(recent, scene).forEach((seed, strength) -> {
            for (ScoredItem neighbour : model.neighbours(scene, seed)) {
                candidates.computeIfAbsent(neighbour.item(), Candidate::new).add(seed, strength * neighbour.score());
            }
        });
        PriorityQueue<Candidate> bestFirst = new PriorityQueue<>(candidates.size() + 1, Candidate.BEST_FIRST);
        bestFirst.addAll(candidates.values());
        List<UserRecommendations.Entry> list = new ArrayList<>();
        while (list.size() < rules.size() && !bestFirst.isEmpty()) {
            Candidate best = bestFirst.remove();
            if (mayShow(best.item)) {
                list.add(new UserRecommendations.Entry(scene, best.item, ScoredItem.rounded(best.score), best.via));
            }
        }
        Iterator<ScoredItem> hot =
                list.size() < rules.size() ? model.hot(scene).iterator() : Collections.emptyIterator();
        while (list.size() < rules.size() && hot.hasNext()) {
            String item = hot.next().item();
            if (!candidates.containsKey(item) && mayShow(item)) {
                list.add(new UserRecommendations.Entry(scene, item, 0, null));
            }
        }
        return list;
    }

    private boolean mayBeSeed(String item) {
        return !exclusions.dislikes(item) && !deleted.test(item);
    }

    private boolean mayShow(String item) {
        return !exclusions.excludes(item) && !deleted.test(item);
    }

    /** The user's newest items in the scene, each with the highest time-decayed weight among its actions. */
    private Map<String, Double> seeds(RecentActions recent, String scene) {
        Map<String, Double> seeds = new LinkedHashMap<>();
        for (RecallUserEvent action : recent.newestFirst()) {
            Double known = seeds.get(action.item());
            if ((known == null && seeds.size() == MAX_SEEDS) || !action.scene().equals(scene)) {
                continue;
            }
            double weight = rules.weights().weightOf(action);
            if (known == null ? weight > 0 && mayBeSeed(action.item()) : weight > known) {
                double halvings = HALVINGS_IN_A_WINDOW
                        * (recent.latestTime() - action.time())
                        / rules.window().toSeconds();
                seeds.merge(action.item(), weight * StrictMath.pow(0.5, halvings), Math::max);
            }
        }
        return seeds;
    }

    private List<UserRecommendations.Category> topCategories(List<RecallUserEvent> actions) {
        Map<String, Integer> counts = new HashMap<>();
        for (RecallUserEvent action : actions) {
            if (rules.weights().showsInterest(action)) {
                String category = action.category() != null
                        ? action.category()
                        : model.categoryAndTags(action.item()).category();
                if (category != null) {
                    counts.merge(category, 1, Integer::sum);
                }
            }
        }
        return counts.entrySet().stream()
                .sorted(Map.Entry.<String, Integer>comparingByValue()
                        .reversed()
                        .thenComparing(Map.Entry.comparingByKey()))
                .limit(TOP_CATEGORIES)
                .map(count -> new UserRecommendations.Category(count.getKey(), count.getValue()))
                .toList();
    }
}
