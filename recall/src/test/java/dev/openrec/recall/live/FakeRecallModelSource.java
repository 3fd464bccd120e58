package dev.openrec.recall.live;

import dev.openrec.recall.model.ItemCategoryAndTags;
import dev.openrec.recall.model.ScoredItem;
import dev.openrec.recall.model.SimilarAndHotItemLookup;
import dev.openrec.recall.model.SimilarItems;
import dev.openrec.testkit.RandomShoppingMessages;
import dev.openrec.testkit.RecallRecount;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;

/** Supplies random models over the items of {@link RandomShoppingMessages}, with no loading time. */
public final class FakeRecallModelSource implements RecallModelSource {
    private RecallRecount.Built built;
    private Loaded loaded;

    public FakeRecallModelSource(Random random) {
        build(random);
    }

    public RecallRecount.Built built() {
        return built;
    }

    public void build(Random random) {
        built = new RecallRecount.Built(new HashMap<>(), new HashMap<>());
        Map<String, byte[]> entries = new HashMap<>();
        SimilarAndHotItemLookup.Packer packer = new SimilarAndHotItemLookup.Packer(entries::put);
        for (String scene : List.of("home", "search", "null")) {
            packer.addHot(scene, ranking("hot:{" + scene + "}", random));
            for (int item = 0; item < RandomShoppingMessages.ITEMS; item++) {
                packer.add(
                        new SimilarItems("p" + item, scene, ranking("item-cf-i2i:{p" + item + "}:" + scene, random)));
            }
        }
        for (int item = 0; item < RandomShoppingMessages.ITEMS; item += 2) {
            ItemCategoryAndTags labels = new ItemCategoryAndTags(
                    random.nextBoolean() ? "films" : "books", List.of(random.nextBoolean() ? "gore" : "new"));
            packer.addCategoryAndTags("p" + item, labels);
            built.labels()
                    .put(
                            "p" + item,
                            List.of(
                                    "category:" + labels.category(),
                                    "tag:" + labels.tags().get(0)));
        }
        loaded = new Loaded("build " + random.nextInt(), new SimilarAndHotItemLookup(entries::get));
    }

    @Override
    public Optional<Loaded> latest() {
        return Optional.of(loaded);
    }

    @Override
    public boolean isLoading() {
        return false;
    }

    @Override
    public void awaitLoading(Duration atMost) {}

    private List<ScoredItem> ranking(String key, Random random) {
        List<ScoredItem> ranking = random.ints(0, RandomShoppingMessages.ITEMS)
                .distinct()
                .limit(4)
                .mapToObj(item -> new ScoredItem("p" + item, random.nextDouble()))
                .sorted(ScoredItem.BEST_FIRST)
                .toList();
        built.sets().put(key, ranking.stream().collect(Collectors.toMap(ScoredItem::item, ScoredItem::score)));
        return ranking;
    }
}
