package dev.openrec.recall.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.openrec.core.message.CustomEventFields;
import dev.openrec.core.message.Event;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ItemBasedRecommenderTest {
    private static final long NOW = 10_000;

    private final Map<String, byte[]> entries = new HashMap<>();
    private final SimilarAndHotItemLookup.Packer packer = new SimilarAndHotItemLookup.Packer(entries::put);
    private final SimilarAndHotItemLookup model = new SimilarAndHotItemLookup(entries::get);
    private final List<Event> events = new ArrayList<>();
    private final Set<String> deleted = new HashSet<>();
    private UserRecommendationSettings rules = UserRecommendationSettings.DEFAULT.withSize(4);

    @BeforeEach
    void tentsGoWithStovesAndBootsWithSocks() {
        packer.add(
                new SimilarItems("tent", "home", List.of(new ScoredItem("stove", 0.8), new ScoredItem("lamp", 0.4))));
        packer.add(
                new SimilarItems("boots", "home", List.of(new ScoredItem("socks", 0.7), new ScoredItem("lamp", 0.5))));
        packer.addHot(
                "home",
                Stream.of("lamp", "kite", "ball", "rope")
                        .map(item -> new ScoredItem(item, 1))
                        .toList());
        packer.addCategoryAndTags("tent", new ItemCategoryAndTags("camping", List.of()));
        packer.addCategoryAndTags("stove", new ItemCategoryAndTags("camping", List.of("gas")));
        packer.addCategoryAndTags("kite", new ItemCategoryAndTags("toys", List.of()));
    }

    @Test
    void aScoreAddsUpSimilarityTimesWeightHalvedForEachTenthOfTheWindow() {
        act("collect", "tent", NOW - 120);
        act("click", "boots", NOW);

        assertThat(all().items())
                .containsExactly(
                        new UserRecommendations.Entry("home", "lamp", 0.8, "boots"),
                        new UserRecommendations.Entry("home", "socks", 0.7, "boots"),
                        new UserRecommendations.Entry("home", "stove", 0.6, "tent"),
                        new UserRecommendations.Entry("home", "kite", 0, null));
    }

    @Test
    void theWindowEndsAtTheLatestActionAndHasBothItsEnds() {
        act("click", "boots", NOW - 1601);
        act("click", "tent", NOW - 1600);
        act("expose", "kite", NOW - 1000);

        assertThat(all().recent()).containsExactly("tent:click", "kite:expose");
        assertThat(all().counts()).isEqualTo(Map.of("click", 1, "expose", 1));
        assertThat(all().topCategories()).containsExactly(new UserRecommendations.Category("camping", 1));
        assertThat(all().expiresAt()).isEqualTo(NOW + 800);
        assertThat(items()).containsExactly("stove", "lamp", "kite", "ball");
        assertThat(recentAt(NOW + 799).isEmpty()).isFalse();
        assertThat(recentAt(NOW + 800).isEmpty()).isTrue();
    }

    @Test
    void whatWasBoughtLongAgoOrDeletedMakesWayForHotItems() {
        act("buy", "stove", 1);
        act("click", "tent", NOW);
        deleted.add("kite");

        assertThat(items()).containsExactly("lamp", "ball", "rope");
    }

    @ParameterizedTest
    @CsvSource({"stove,", "other,id:stove", "other,category:camping", "other,tag:gas"})
    void aDislikeRulesOutItsItemAndWhatItNames(String item, String named) {
        act("click", "boots", NOW);
        packer.add(new SimilarItems("boots", "home", List.of(new ScoredItem("stove", 0.9))));
        assertThat(items()).startsWith("stove");

        events.add(event("DisLike", item, 1, Stream.ofNullable(named).toList()));

        assertThat(items()).containsExactly("lamp", "kite", "ball", "rope");
    }

    @Test
    void aDislikedOrDeletedItemLeadsToNothing() {
        act("click", "tent", NOW - 1);
        act("click", "boots", NOW - 1);
        act("dislike", "tent", NOW);
        deleted.add("boots");

        assertThat(all().items()).allMatch(entry -> entry.via() == null);
    }

    @Test
    void onlyTheNewestTwentyItemsLead() {
        act("buy", "tent", NOW - 30);
        IntStream.range(0, 19).forEach(n -> act("click", "other" + n, NOW - n));
        assertThat(items()).startsWith("stove");

        act("click", "twentieth", NOW);

        assertThat(items()).doesNotContain("stove");
    }

    @Test
    void aRobotsStateIsCutAndSaysSo() {
        IntStream.range(0, 2000).forEach(n -> act("click", "tent", NOW - n % 500));
        assertThat(all().truncated()).isFalse();

        act("click", "tent", NOW);

        assertThat(all().truncated()).isTrue();
        assertThat(all().counts()).containsEntry("click", 2000);
        assertThat(all().recent()).hasSize(100);
    }

    @Test
    void aReplayScoresEachSecondsActionsBeforeLearningThem() {
        rules = rules.withSize(2);
        act("buy", "kite", 1);
        act("click", "tent", NOW - 1);
        // The recommender lists stove and lamp for the next two actions, then lamp and socks, and, once the lists have
        // expired, the hot items lamp and ball.
        act("buy", "stove", NOW);
        act("click", "boots", NOW);
        act("expose", "lamp", NOW + 1);
        act("click", "socks", NOW + 2);
        act("click", "stove", NOW + 2 + 1800);
        EvaluationReplay replay = new EvaluationReplay(
                NOW,
                List.of(rules),
                model,
                Map.of("home", List.of("kite", "stove", "boots", "socks")),
                deleted::contains);

        EvaluationReplay.Scorecards scorecards =
                replay.replay(List.of(events.iterator()).iterator());

        double second = 1 / (Math.log(3) / Math.log(2));
        assertThat(scorecards.popular().actions()).isEqualTo(4);
        assertThat(scorecards.users()).isOne();
        assertMetrics(scorecards.variants().get(0).metrics(10), 2 / 4.0, (1 + second) / 4, 4 / 10.0, 2 / 8.0);
        // The baseline lists stove and boots, and then boots and socks.
        assertMetrics(scorecards.popular().metrics(10), 3 / 4.0, (1 + 2 * second) / 4, 3 / 10.0, 2 / 8.0);
    }

    private static void assertMetrics(RecommendationScorecard.Metrics found, double... expected) {
        assertThat(new double[] {found.hitRate(), found.ndcg(), found.coverage(), found.diversity()})
                .containsExactly(expected, within(1e-12));
    }

    private void act(String type, String item, long time) {
        events.add(event(type, item, time, List.of()));
    }

    private static Event event(String type, String item, long time, List<String> disliked) {
        return new Event(
                "u",
                item,
                null,
                "home",
                type,
                time,
                BigDecimal.ZERO,
                null,
                null,
                null,
                disliked,
                CustomEventFields.NONE);
    }

    private RecentActions recentAt(long now) {
        return RecentActions.at(
                now,
                events.stream()
                        .map(RecallUserEvent::of)
                        .sorted(RecallUserEvent.NEWEST_FIRST)
                        .iterator(),
                rules);
    }

    private UserRecommendations all() {
        Set<String> exclusions = new HashSet<>();
        events.forEach(event -> exclusions.addAll(ItemExclusionFilter.causedBy(event, rules)));
        return new ItemBasedRecommender(
                        rules, model, new ItemExclusionFilter(exclusions::contains, model), deleted::contains)
                .recommend("u", recentAt(NOW), "1");
    }

    private List<String> items() {
        return all().items().stream().map(UserRecommendations.Entry::item).toList();
    }
}
