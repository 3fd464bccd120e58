package dev.openrec.recall.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ItemSimilarityCalculatorTest {
    private final SceneItemOrdinals index = new SceneItemOrdinals(Map.of("home", Set.of("lamp", "stove", "tent")));

    @Test
    void itemsThatTheSameUsersClickedHaveACosineOfOne() {
        assertThat(similarToTent(rules(500, 0), "tent stove", "stove tent"))
                .containsExactly(new ScoredItem("stove", 1));
    }

    @Test
    void aSimilarityThatAsManyUsersSupportAsTheShrinkageIsHalved() {
        assertThat(similarToTent(rules(500, 2), "tent stove", "stove tent"))
                .containsExactly(new ScoredItem("stove", 0.5));
    }

    @Test
    void anItemThatOtherUsersClickedTooIsLessSimilar() {
        assertThat(similarToTent(rules(500, 0), "tent stove lamp", "lamp"))
                .extracting(ScoredItem::item)
                .containsExactly("stove", "lamp");
    }

    @Test
    void onlyAUsersNewestItemsCount() {
        assertThat(similarToTent(rules(2, 0), "tent stove lamp"))
                .extracting(ScoredItem::item)
                .containsExactly("stove");
    }

    private static RecallBuildSettings rules(int maxItemsPerUser, int shrinkage) {
        return new RecallBuildSettings(ActionWeights.DEFAULT, maxItemsPerUser, shrinkage, 10, 10);
    }

    /** Each user is given as the items that the user clicked, newest first. */
    private List<ScoredItem> similarToTent(RecallBuildSettings rules, String... users) {
        ItemNormsAndHotScores totals = new ItemNormsAndHotScores(index, 100);
        List<byte[]> sentToTent = new ArrayList<>();
        for (String user : users) {
            List<String> items = List.of(user.split(" "));
            Stream<RecallUserEvent> clicks = items.stream()
                    .map(item -> new RecallUserEvent(100L - items.indexOf(item), "home", item, "click", null));
            UserItemBasket basket = UserItemBasket.of(clicks.iterator(), index, rules);
            totals.add(basket);
            basket.sendToEachItem((packed, number) -> {
                if (index.item(number).equals("tent")) {
                    sentToTent.add(packed);
                }
            });
        }
        return new ItemSimilarityCalculator(index, totals, rules)
                .similarTo("tent", sentToTent.iterator())
                .get(0)
                .similar();
    }
}
